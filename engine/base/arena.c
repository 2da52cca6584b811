#include "engine/base/arena.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

enum { FIRST_CHUNK_BYTES = 4 << 10, USUAL_CHUNK_BYTES = 64 << 10, KEPT_CHUNK_BYTES = 1 << 20 };

typedef struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    char bytes[];
} arena_chunk;

typedef struct cleanup {
    struct cleanup *older;
    void (*release)(void *);
    void *object;
} cleanup;

struct arena {
    char *next, *end;
    arena_chunk *chunks; /* in use, newest first */
    arena_chunk *spares; /* taken back, in the order in which they were first needed */
    cleanup *cleanups;
    size_t bytes;
    atomic_uint references;
};

static void free_chunks(arena_chunk *chunk)
{
    while (chunk) {
        arena_chunk *older = chunk->older;
        mem_free(chunk);
        chunk = older;
    }
}

/* A spare that is too small is dropped, so the spares never outgrow the largest use. */
static COLD void add_chunk(arena *a, size_t size)
{
    arena_chunk *chunk = a->spares;

    if (chunk)
        a->spares = chunk->older;
    if (!chunk || chunk->size < size) {
        size_t usual = MIN(MAX(a->bytes, (size_t)FIRST_CHUNK_BYTES), (size_t)USUAL_CHUNK_BYTES);
        size = MAX(size, usual);
        mem_free(chunk);
        chunk = mem_alloc(sizeof *chunk + size);
        chunk->size = size;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    }
    chunk->older = a->chunks;
    a->chunks = chunk;
    a->bytes += chunk->size;
    a->next = chunk->bytes;
    a->end = chunk->bytes + chunk->size;
}

static void release_arena(void *a)
{
    arena_free(a);
}

arena *arena_new(void)
{
    arena *a = mem_zalloc(sizeof *a);
    atomic_init(&a->references, 1);
    return a;
}

arena *arena_retain(arena *a)
{
    atomic_fetch_add(&a->references, 1);
    return a;
}

void arena_free(arena *a)
{
    if (!a || atomic_fetch_sub(&a->references, 1) > 1)
        return;
    for (const cleanup *c = a->cleanups; c; c = c->older)
        c->release(c->object);
    free_chunks(a->chunks);
    free_chunks(a->spares);
    mem_free(a);
}

void arena_hold(arena *a, arena *other)
{
    if (other && other != a)
        arena_defer(a, release_arena, arena_retain(other));
}

void arena_defer(arena *a, void (*release)(void *), void *object)
{
    cleanup *c = ARENA_NEW(a, cleanup);
    *c = (cleanup){a->cleanups, release, object};
    a->cleanups = c;
}

void *arena_alloc(arena *a, size_t size)
{
    size_t taken = round_up(size, 8);

    if (UNLIKELY(!a->next || taken > (size_t)(a->end - a->next)))
        add_chunk(a, taken);
    char *block = a->next;
    a->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void *arena_zalloc(arena *a, size_t size)
{
    return memset(arena_alloc(a, size), 0, size);
}

void *arena_copy(arena *a, const void *data, size_t size)
{
    char *copy = arena_alloc(a, size);
    str_put(copy, (str){data, size});
    return copy;
}

str arena_concat(arena *a, str first, str second)
{
    char *bytes = arena_alloc(a, first.size + second.size);

    str_put(str_put(bytes, first), second);
    return (str){bytes, first.size + second.size};
}

char *arena_strdup(arena *a, const char *text)
{
    return arena_cstr(a, str_of(text));
}

char *arena_cstr(arena *a, str s)
{
    char *copy = arena_alloc(a, s.size + 1);
    *str_put(copy, s) = '\0';
    return copy;
}

char *arena_printf(arena *a, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);

    char *text = arena_alloc(a, size);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

arena_mark arena_here(const arena *a)
{
    return (arena_mark){a->chunks, a->next, a->cleanups};
}

void arena_rewind(arena *a, arena_mark mark)
{
    ASSERT(a->cleanups == mark.cleanups);
    while (a->chunks != mark.chunk) {
        arena_chunk *chunk = a->chunks;
        a->chunks = chunk->older;
        a->bytes -= chunk->size;
        if (chunk->size > KEPT_CHUNK_BYTES) {
            mem_free(chunk);
            continue;
        }
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk->older = a->spares;
        a->spares = chunk;
    }
    a->next = mark.next;
    a->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
    if (mark.chunk)
        ASAN_POISON_MEMORY_REGION(a->next, (size_t)(a->end - a->next));
}

void arena_reset(arena *a)
{
    arena_rewind(a, (arena_mark){0});
}

size_t arena_bytes(const arena *a)
{
    return a->bytes;
}

void *arena_make_room(arena *a, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(count * 2, 4U);
    char *moved = arena_alloc(a, *capacity * item_size);
    str_put(moved, (str){items, count * item_size});
    return moved;
}

arena *arena_within(arena *owner)
{
    arena *a = arena_new();

    arena_hold(owner, a);
    arena_free(a);
    return a;
}
