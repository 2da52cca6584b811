/* A saved entry is its value as it lies, whose members tell only their sizes, and then for each:
 *
 *     blob   its bytes
 *     list   for each item: sub-key size, value size, sub-key, and the value or saved entry
 *     set    for each entry: key size, hash, key, value */
#include "engine/state/shape.h"

typedef struct saved_header {
    uint32_t key_size;
    union {
        uint32_t value_size, hash;
    };
} saved_header;

static void save_key(buffer *out, saved_header header, str key)
{
    buffer_add(out, (str){(const char *)&header, sizeof header});
    buffer_add(out, key);
}

/* So that an entry is saved as the same bytes wherever it lies. */
static void clear_references(const state_member *member, char *value)
{
    char *place = value + member->offset;

    if (member->kind == MEMBER_LIST)
        memset(place, 0, offsetof(state_list, count));
    else
        memset(place, 0, sizeof(state_ref));
    if (member->kind == MEMBER_SET)
        memset(place + offsetof(state_set, bits), 0, sizeof(uint32_t));
}

static const char *load_key(const char *in, saved_header *header, str *key)
{
    memcpy(header, in, sizeof *header);
    *key = (str){in + sizeof *header, header->key_size};
    return key->data + key->size;
}

static void save_list(const state_member *member, const state_store *store, const state_list *list,
                      buffer *out)
{
    for (const state_item *item = list_first(store, list); item; item = list_next(store, item)) {
        save_key(out, (saved_header){item->key_size, .value_size = item->value_size},
                 item_key(item));
        shape_save(member->items ? member->items : &(state_shape){item->value_size}, store,
                   item_value(item), out);
    }
}

static const char *load_list(const state_member *member, state_store *store, const char *in,
                             state_list *list)
{
    uint32_t count = list->count;
    saved_header header;
    str key;

    for (*list = (state_list){0}; count > 0; count--) {
        in = load_key(in, &header, &key);
        in = shape_load(member->items ? member->items : &(state_shape){header.value_size}, store,
                        in, item_value(list_insert(store, list, key, header.value_size)));
    }
    return in;
}

static void save_set(const state_member *member, const state_store *store, const state_set *set,
                     buffer *out)
{
    set_cursor cursor = {0};

    for (const char *entry; (entry = set_next(store, set, &cursor));) {
        str key = entry_key(entry, member->value_size);
        save_key(out, (saved_header){(uint32_t)key.size, .hash = cursor.hash}, key);
        buffer_add(out, (str){entry, member->value_size});
    }
}

static const char *load_set(const state_member *member, state_store *store, const char *in,
                            state_set *set)
{
    uint32_t count = set->count;
    saved_header header;
    str key;

    *set = (state_set){0};
    if (count)
        set_reserve(store, set, count);
    for (; count > 0; count--) {
        in = load_key(in, &header, &key);
        memcpy(set_insert(store, set, member->value_size, key, header.hash), in,
               member->value_size);
        in += member->value_size;
    }
    return in;
}

static const char *load_blob(state_store *store, const char *in, state_blob *blob)
{
    str bytes = {in, blob->size};

    *blob = (state_blob){0};
    state_blob_set(store, blob, bytes);
    return in + bytes.size;
}

static void clear_list(const state_member *member, state_store *store, state_list *list)
{
    for (const state_item *item = member->items ? list_first(store, list) : NULL; item;
         item = list_next(store, item))
        shape_clear(member->items, store, item_value(item));
    list_clear(store, list);
}

uint32_t shape_add(state_shape *shape, arena *a, size_t size, const state_member *members)
{
    uint32_t offset = shape->size;

    for (; members && members->kind != MEMBER_NONE; members++) {
        state_member placed = *members;
        placed.offset += offset;
        LIST_PUSH(a, shape->members, placed);
    }
    shape->size += (uint32_t)round_up(size, 8);
    return offset;
}

void shape_add_lists(state_shape *shape, arena *a, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        shape_add(shape, a, sizeof(state_list), (state_member[]){{MEMBER_LIST}, {0}});
}

void shape_clear(const state_shape *shape, state_store *store, void *entry)
{
    for (uint32_t i = 0; i < shape->members.count; i++) {
        const state_member *member = &shape->members.items[i];
        void *place = (char *)entry + member->offset;

        if (member->kind == MEMBER_BLOB)
            state_blob_set(store, place, (str){0});
        else if (member->kind == MEMBER_LIST)
            clear_list(member, store, place);
        else
            set_clear(store, place, member->value_size);
    }
    memset(entry, 0, shape->size);
}

void shape_save(const state_shape *shape, const state_store *store, const void *entry, buffer *out)
{
    buffer_add(out, (str){entry, shape->size});
    for (uint32_t i = 0; i < shape->members.count; i++)
        clear_references(&shape->members.items[i], out->data + out->size - shape->size);
    for (uint32_t i = 0; i < shape->members.count; i++) {
        const state_member *member = &shape->members.items[i];
        const void *place = (const char *)entry + member->offset;

        if (member->kind == MEMBER_BLOB)
            buffer_add(out, state_blob_get(store, *(const state_blob *)place));
        else if (member->kind == MEMBER_LIST)
            save_list(member, store, place, out);
        else
            save_set(member, store, place, out);
    }
}

const char *shape_load(const state_shape *shape, state_store *store, const char *saved, void *entry)
{
    const char *in = saved + shape->size;

    memcpy(entry, saved, shape->size);
    for (uint32_t i = 0; i < shape->members.count; i++) {
        const state_member *member = &shape->members.items[i];
        void *place = (char *)entry + member->offset;

        if (member->kind == MEMBER_BLOB)
            in = load_blob(store, in, place);
        else if (member->kind == MEMBER_LIST)
            in = load_list(member, store, in, place);
        else
            in = load_set(member, store, in, place);
    }
    return in;
}
