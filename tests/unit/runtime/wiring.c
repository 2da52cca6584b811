/* What the wiring works out from a graph: where an exchange is needed, and who must emit -U. */
#include "engine/runtime/wiring.h"
#include "engine/operators/changelog.h"
#include "engine/operators/stateless.h"
#include "engine/runtime/job.h"
#include "tests/unit/unit.h"

static graph_node *add(graph *g, const op_class *class, const void *config, graph_node *from,
                       slot_list keys)
{
    return graph_add(g, class, config,
                     &(graph_edge){from, keys.count ? ROUTE_HASH : ROUTE_FORWARD, keys}, 1);
}

static const placement *wire(graph *g)
{
    runtime *r = runtime_new(2);
    weir_error err;
    wiring w;

    g->settings = ARENA_NEW(g->arena, options);
    ck_assert(wiring_init(&w, g->arena, r, g, g->parallelism, &err));
    runtime_free(r);
    return w.nodes;
}

TEST(rows_that_lie_by_a_key_are_not_exchanged_by_it_again)
{
    graph *g = graph_new(test_arena(), 2, 1);
    slot_list first_two = {(uint32_t[]){0, 1}, 2}, reversed = {(uint32_t[]){1, 0}, 2};
    slot_list first = {first_two.items, 1}, none = {0};
    calc_config swap = {0};

    for (uint32_t i = 2; i-- > 0;)
        LIST_PUSH(g->arena, swap.outputs,
                  expr_column(&(expr_env){g->arena}, i, type_plain(TYPE_BIGINT), NOWHERE));
    graph_node *once = add(g, &op_calc, &swap, graph_add(g, &op_values, NULL, NULL, 0), first_two);
    graph_node *twice = add(g, &op_calc, &swap, once, none);
    graph_node *stay[] = {add(g, &op_union, NULL, once, reversed),
                          add(g, &op_union, NULL, twice, first_two)};
    graph_node *move[] = {add(g, &op_union, NULL, once, first_two),
                          add(g, &op_union, NULL, twice, first)};
    const placement *placed = wire(g);

    for (uint32_t i = 0; i < 2; i++) {
        ck_assert_ptr_eq(placed[stay[i]->id].chains, placed[once->id].chains);
        ck_assert_ptr_ne(placed[move[i]->id].chains, placed[once->id].chains);
    }
}

TEST(an_operator_omits_the_old_row_only_if_no_consumer_needs_it)
{
    graph *g = graph_new(test_arena(), 1, 1);
    graph_node *shared = graph_add(g, &op_values, NULL, NULL, 0);
    graph_node *for_upserts = add(g, &op_union, NULL, shared, (slot_list){0});
    graph_node *passing = add(g, &op_union, NULL, for_upserts, (slot_list){0});
    graph_node *for_deletes = add(g, &op_union, NULL, shared, (slot_list){0});

    add(g, &op_upsert_or_delete, NULL, for_deletes, (slot_list){0});
    add(g, &op_upsert, NULL, passing, (slot_list){0});
    const placement *placed = wire(g);

    ck_assert(placed[for_upserts->id].ops->omits_before);
    ck_assert(!placed[for_deletes->id].ops->omits_before);
    ck_assert(!placed[shared->id].ops->omits_before);
}
