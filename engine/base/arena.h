/* Memory that is given out piece by piece and released all at once. One thread allocates at a
 * time; references may be taken and dropped from any. */
#pragma once

#include "engine/base/mem.h"
#include "engine/base/str.h"

typedef struct arena arena;

/* A point that an arena can be wound back to. */
typedef struct arena_mark {
    struct arena_chunk *chunk;
    char *next;
    const struct cleanup *cleanups;
} arena_mark;

ALLOCATES arena *arena_new(void);
/* Adds a reference; arena_free drops one, and the last releases the memory. */
arena *arena_retain(arena *a);
void arena_free(arena *a);
/* Keeps `other` alive for as long as `a` is. */
void arena_hold(arena *a, arena *other);
/* A new arena that is freed with `owner`. */
ALLOCATES arena *arena_within(arena *owner);
/* Calls `release(object)` when the arena is freed, latest first. It cannot be wound back. */
void arena_defer(arena *a, void (*release)(void *), void *object);

/* Aligned to 8 bytes and not cleared. */
ALLOCATES void *arena_alloc(arena *a, size_t size);
ALLOCATES void *arena_zalloc(arena *a, size_t size);
ALLOCATES void *arena_copy(arena *a, const void *data, size_t size);
/* These three end their result with a NUL. */
str arena_concat(arena *a, str first, str second);
ALLOCATES char *arena_strdup(arena *a, const char *text);
ALLOCATES char *arena_cstr(arena *a, str s);
ALLOCATES char *arena_printf(arena *a, const char *format, ...) PRINTF_LIKE(2, 3);

arena_mark arena_here(const arena *a);
/* Takes back all that was allocated since the mark, and keeps the memory for reuse. */
void arena_rewind(arena *a, arena_mark mark);
void arena_reset(arena *a);
/* The size of the chunks in use. */
size_t arena_bytes(const arena *a);

/* One cleared object; an array that is not cleared. */
#define ARENA_NEW(a, type) ((type *)arena_zalloc(a, sizeof(type)))
#define ARENA_ARRAY(a, type, count) ((type *)arena_alloc(a, sizeof(type) * (size_t)(count)))

/* A growing array in an arena; all zeros is an empty one. Growth moves the items. */
#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
/* `list` is an lvalue without side effects, and the value must not itself push to it. */
#define LIST_PUSH(a, list, ...)                                                      \
    ((list).items = arena_make_room(a, (list).items, (list).count, &(list).capacity, \
                                    sizeof(__typeof__(*(list).items))),              \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* For LIST_PUSH: returns `items`, or a copy with room for more than `count`. */
ALLOCATES void *arena_make_room(arena *a, void *items, uint32_t count, uint32_t *capacity,
                                size_t item_size);
