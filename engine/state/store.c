#include "engine/state/store.h"

#include <sys/mman.h>

enum {
    PAGE_UNITS = 1 << STATE_OFFSET_BITS,
    PAGE_BYTES = PAGE_UNITS * 8,
    MOST_PAGES = 1 << (32 - STATE_OFFSET_BITS),
    EXACT_BYTES = 512,       /* up to here every multiple of 8 is a size class */
    SHARED_BYTES = 64 << 10, /* a larger block is a page of its own */
    STOCK_BYTES = 32 << 10,
    LEAST_CUTS = 16, /* from one stock, which bounds what is lost at its end */
};

/* Below this no set has more slots than it can number. */
#define FULL_BYTES ((size_t)24 << 30)

/* What the pages were taken from, and the page numbers that are free again. */
struct state_reserve {
    LIST(char *) extents;
    char *next, *end; /* the unused rest of the newest extent */
    LIST(uint32_t) free_numbers;
    LIST(bool) stands_alone; /* by page number */
    size_t paged_bytes;
};

/* What a free block starts with. */
typedef struct free_block {
    state_ref next;
    uint32_t size;
} free_block;

static size_t bytes_in(state_stretch stretch)
{
    return (size_t)(stretch.end - stretch.next) * 8;
}

/* Past EXACT_BYTES there are eight classes to each doubling. */
static uint32_t size_class(size_t *size)
{
    if (*size <= EXACT_BYTES) {
        *size = round_up(*size, 8);
        return (uint32_t)(*size / 8);
    }
    uint32_t shift = 60 - (uint32_t)__builtin_clzll(*size - 1);
    *size = round_up(*size, (size_t)1 << shift);
    return EXACT_BYTES / 8 + (shift - 6) * 8 + (uint32_t)(*size >> shift) - 8;
}

/* Large state is probed at random, so it gains much from huge pages; small state would only waste
 * them. */
static char *take_memory(size_t size)
{
    if (size < STATE_HUGE_BYTES)
        return mem_alloc(size);
    char *memory = mem_alloc_aligned(size, STATE_HUGE_BYTES);
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static state_ref add_page(state_store *store, char *memory, bool alone)
{
    struct state_reserve *r = store->reserve;
    uint32_t number = store->page_count;

    if (r->free_numbers.count) {
        number = r->free_numbers.items[--r->free_numbers.count];
    } else {
        if (number == MOST_PAGES - 1)
            mem_exhausted(store->bytes);
        store->pages = arena_make_room(store->arena, store->pages, store->page_count++,
                                       &store->page_capacity, sizeof(char *));
        LIST_PUSH(store->arena, r->stands_alone, false);
    }
    store->pages[number] = memory;
    r->stands_alone.items[number] = alone;
    return number << STATE_OFFSET_BITS;
}

static COLD void add_shared_page(state_store *store)
{
    struct state_reserve *r = store->reserve;

    if (r->next == r->end) {
        size_t size =
            r->extents.count < STATE_HUGE_BYTES / PAGE_BYTES ? PAGE_BYTES : STATE_HUGE_BYTES;
        r->next = take_memory(size);
        r->end = r->next + size;
        LIST_PUSH(store->arena, r->extents, r->next);
        ASAN_POISON_MEMORY_REGION(r->next, size);
    }
    state_ref page = add_page(store, r->next, false);
    store->page_rest = (state_stretch){page, page + PAGE_UNITS};
    r->paged_bytes += PAGE_BYTES;
    r->next += PAGE_BYTES;
}

state_store *state_store_new(void)
{
    arena *a = arena_new();
    state_store *store = ARENA_NEW(a, state_store);

    store->reserve = ARENA_NEW(a, struct state_reserve);
    store->arena = a;
    store->frame = store;
    store->page_limit = MOST_PAGES / 4 * 3;
    add_page(store, NULL, false); /* so that no block is numbered 0 */
    return store;
}

void state_store_free(state_store *store)
{
    if (!store)
        return;
    state_store_empty(store);
    arena_free(store->arena);
}

void state_store_set_ttl(state_store *store, int64_t ttl_ms)
{
    store->ttl_ms = ttl_ms;
    store->trailer_bytes += ttl_ms ? sizeof(int64_t) : 0;
}

void state_store_empty(state_store *store)
{
    struct state_reserve *r = store->reserve;

    for (uint32_t i = 0; i < store->page_count; i++) {
        if (r->stands_alone.items[i])
            mem_free(store->pages[i]);
    }
    for (uint32_t i = 0; i < r->extents.count; i++)
        mem_free(r->extents.items[i]);
    store->page_count = r->stands_alone.count = 1;
    r->extents.count = r->free_numbers.count = 0;
    r->next = r->end = NULL;
    store->page_rest = store->stock = (state_stretch){0};
    store->bytes = r->paged_bytes = 0;
    memset(store->free_blocks, 0, sizeof store->free_blocks);
}

size_t state_store_footprint(const state_store *store)
{
    return store->reserve->paged_bytes - bytes_in(store->page_rest) - bytes_in(store->stock);
}

bool state_store_is_full(const state_store *store)
{
    return store->page_count > store->page_limit || store->bytes > FULL_BYTES;
}

/* Takes the first block of a free list that is not empty, and sets its size. */
static state_ref take_free(state_store *store, uint32_t list, size_t *size)
{
    state_ref block = store->free_blocks[list];
    free_block head;

    ASAN_UNPOISON_MEMORY_REGION(state_at(store, block), sizeof head);
    memcpy(&head, state_at(store, block), sizeof head);
    store->free_blocks[list] = head.next;
    *size = head.size;
    return block;
}

static state_ref cut(state_stretch *from, size_t size)
{
    from->next += (state_ref)(size / 8);
    return from->next - (state_ref)(size / 8);
}

static state_ref cut_large(state_store *store, size_t size)
{
    if (bytes_in(store->page_rest) < size)
        add_shared_page(store);
    return cut(&store->page_rest, size);
}

/* Free blocks of many times the size come before new memory. Otherwise sets that grow side by side
 * would leave as much behind in outgrown slots as they use. */
static COLD void find_stock(state_store *store, size_t size)
{
    size *= LEAST_CUTS;
    uint32_t list = size_class(&size);
    state_ref block;

    while (list < STATE_SIZE_CLASSES && !store->free_blocks[list])
        list++;
    if (list < STATE_SIZE_CLASSES) {
        block = take_free(store, list, &size);
    } else {
        size = MAX(size, MIN(bytes_in(store->page_rest), (size_t)STOCK_BYTES));
        block = cut_large(store, size);
    }
    store->stock = (state_stretch){block, block + (state_ref)(size / 8)};
}

state_ref state_alloc(state_store *store, size_t size)
{
    if (UNLIKELY(size > SHARED_BYTES)) {
        store->bytes += size;
        store->reserve->paged_bytes += size;
        return add_page(store, take_memory(size), true);
    }
    uint32_t list = size_class(&size);
    state_ref block;

    if (store->free_blocks[list]) {
        block = take_free(store, list, &size);
    } else if (size > EXACT_BYTES) {
        block = cut_large(store, size);
    } else {
        if (bytes_in(store->stock) < size)
            find_stock(store, size);
        block = cut(&store->stock, size);
    }
    ASAN_UNPOISON_MEMORY_REGION(state_at(store, block), size);
    store->bytes += size;
    return block;
}

void *state_wipe(void *memory, size_t size)
{
    bool given_back = size % STATE_HUGE_BYTES == 0 && madvise(memory, size, MADV_DONTNEED) == 0;
    return given_back ? memory : memset(memory, 0, size);
}

void state_release(state_store *store, state_ref block, size_t size)
{
    if (UNLIKELY(size > SHARED_BYTES)) {
        struct state_reserve *r = store->reserve;
        uint32_t number = block >> STATE_OFFSET_BITS;

        mem_free(store->pages[number]);
        r->paged_bytes -= size;
        r->stands_alone.items[number] = false;
        LIST_PUSH(store->arena, r->free_numbers, number);
    } else {
        state_ref *free_list = &store->free_blocks[size_class(&size)];

        memcpy(state_at(store, block), &(free_block){*free_list, (uint32_t)size},
               sizeof(free_block));
        *free_list = block;
        ASAN_POISON_MEMORY_REGION(state_at(store, block), size);
    }
    store->bytes -= size;
}

char *state_blob_renew(state_store *store, state_blob *blob, size_t size)
{
    if (round_up(blob->size, 8) != round_up(size, 8)) {
        if (blob->size)
            state_release(store, blob->block, round_up(blob->size, 8));
        blob->block = size ? state_alloc(store, round_up(size, 8)) : 0;
    }
    blob->size = (uint32_t)size;
    return (char *)state_blob_get(store, *blob).data;
}
