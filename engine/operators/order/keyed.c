#include "engine/operators/order/keyed.h"

keyed_form keyed_form_of(const order_config *config, arena *a)
{
    slot_list kept = config->kept, keys = config->keys;
    keyed_form form = {config, .sources = ARENA_ARRAY(a, uint32_t, kept.count)};
    field *fields = ARENA_ARRAY(a, field, kept.count);

    for (uint32_t i = 0; i < kept.count; i++) {
        uint32_t k = 0;

        while (k < keys.count && keys.items[k] != kept.items[i])
            k++;
        if (k < keys.count) {
            form.sources[i] = k;
            form.key_count = MAX(form.key_count, k + 1);
        } else {
            form.sources[i] = keys.count + form.others.count;
            fields[form.others.count] = config->kept_row->fields[i];
            LIST_PUSH(a, form.others, kept.items[i]);
        }
    }
    form.other_row = type_row(a, fields, form.others.count);
    return form;
}

void keyed_unpack(const keyed_form *form, const char **places, uint32_t count, vector *columns,
                  arena *a)
{
    const order_config *config = form->config;
    vector *found = ARENA_ARRAY(a, vector, config->keys.count + form->others.count);

    rows_unpack(places, count, form->other_row, found + config->keys.count, a);
    for (uint32_t k = 0; k < form->key_count; k++)
        sort_keys_unpack(places, count, config->key_row->fields[k].type, config->orders[k],
                         &found[k], a);
    for (uint32_t i = 0; i < config->kept.count; i++)
        columns[i] = found[form->sources[i]];
}
