#include "engine/runtime/wiring.h"

#include "engine/runtime/backend.h"

/* An edge's queues share this much, so memory does not grow with the square of the parallelism. */
enum { EDGE_BYTES = 16 << 20, MOST_QUEUE_BYTES = 4 << 20, LEAST_QUEUE_BYTES = 64 << 10 };

typedef struct builder {
    wiring *wiring;
    arena *arena;
    runtime *runtime;
    const graph *graph;
    uint32_t parallelism, lanes, first_worker, next_worker;
    bool caps_all_marks;
    size_t edge_bytes;
} builder;

static placement *place_of(const builder *b, const graph_node *node)
{
    return &b->wiring->nodes[node->id];
}

static bool is_watermarked(const graph_node *node)
{
    return node->class == &op_source && ((const source_config *)node->config)->plan.watermarked;
}

static uint32_t copies_for(const builder *b, const graph_node *node)
{
    uint32_t copies = node->class == &op_source ? b->parallelism : 1;

    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const graph_edge *edge = &node->inputs.items[i];
        if (edge->route == ROUTE_SINGLE)
            return 1;
        if (edge->route == ROUTE_FORWARD)
            copies = MAX(copies, place_of(b, edge->from)->copies);
        else if (edge->route != ROUTE_BROADCAST || node->inputs.count == 1)
            copies = b->parallelism;
    }
    copies = node->copies ? node->copies : copies;
    return node->max_copies ? MIN(copies, node->max_copies) : copies;
}

/* Whether an earlier exchange has put the node's rows where one by its `keys` would put them. */
static bool lies_by(const builder *b, const graph_node *node, slot_list keys)
{
    slot_list before = {ARENA_ARRAY(b->arena, uint32_t, keys.count), keys.count};
    uint32_t port = 0;

    for (uint32_t k = 0; k < keys.count; k++) {
        uint32_t slot = keys.items[k], earlier = port;

        if (!node->class->repeats || !node->class->repeats(node->config, &port, &slot) ||
            (k && port != earlier))
            return false;
        before.items[k] = slot;
    }
    const graph_edge *edge = &node->inputs.items[port];
    if (edge->route == ROUTE_HASH)
        return edge->keys.count == before.count &&
               memcmp(edge->keys.items, before.items, before.count * sizeof *before.items) == 0;
    return edge->route == ROUTE_FORWARD && !edge->aside &&
           place_of(b, edge->from)->copies == place_of(b, node)->copies &&
           lies_by(b, edge->from, before);
}

static bool keeps_rows_in_place(const builder *b, const graph_edge *edge)
{
    return edge->route == ROUTE_FORWARD || edge->route == ROUTE_RESCALE ||
           (edge->route == ROUTE_HASH && !edge->aside && lies_by(b, edge->from, edge->keys));
}

/* A node joins the stage of its inputs if they share one and no row has to change copies. */
static chain *stage_to_join(const builder *b, const graph_node *node, uint32_t copies)
{
    chain *stage = NULL;

    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const graph_edge *edge = &node->inputs.items[i];
        const placement *from = place_of(b, edge->from);
        if ((stage && from->chains != stage) || from->copies != copies ||
            (copies > 1 && !keeps_rows_in_place(b, edge)))
            return NULL;
        stage = from->chains;
    }
    return stage;
}

static chain *stage_new(builder *b, uint32_t copies)
{
    chain *chains = arena_zalloc(b->arena, copies * sizeof *chains);

    for (uint32_t i = 0; i < copies; i++) {
        uint32_t lane = b->next_worker++ % b->lanes;
        chains[i].task.worker = runtime_worker(b->runtime, b->first_worker + lane);
        chains[i].alarm_ms = NO_DEADLINE;
        LIST_PUSH(b->arena, b->wiring->chains, &chains[i]);
    }
    return chains;
}

static const graph_node *origin_of_inputs(const builder *b, const graph_node *node)
{
    const graph_node *origin = place_of(b, node->inputs.items[0].from)->origin;

    for (uint32_t i = 1; i < node->inputs.count; i++) {
        if (place_of(b, node->inputs.items[i].from)->origin != origin)
            return NULL;
    }
    return origin;
}

static void add_ops(builder *b, const graph_node *node, void *shared)
{
    placement *place = place_of(b, node);
    const graph_node *origin = node->inputs.count   ? origin_of_inputs(b, node)
                               : place->copies == 1 ? node
                                                    : NULL;

    /* An operator that joins in time may hold its watermark back, so its rows start afresh. */
    place->origin = node->inputs.count > 1 && node->class->watermark ? NULL : origin;
    saved_splits *saved = node->class == &op_source ? saved_splits_new(b->arena) : NULL;
    place->ops = arena_zalloc(b->arena, place->copies * sizeof(op));
    for (uint32_t i = 0; i < place->copies; i++) {
        chain *c = &place->chains[i];
        struct op_links *links = ARENA_NEW(b->arena, struct op_links);

        *links = (struct op_links){c,
                                   node,
                                   .sent = {WATERMARK_NONE},
                                   .alarm_ms = NO_DEADLINE,
                                   .sweep_ms = NO_DEADLINE,
                                   .one_origin = origin && !b->caps_all_marks,
                                   .saved_splits = saved,
                                   .pace_mark = WATERMARK_NONE,
                                   .board = {.mark = WATERMARK_NONE, .due_mark = WATERMARK_NONE}};
        place->ops[i] = (op){node->class,
                             node->config,
                             .shared = shared,
                             .copy = i,
                             .copies = place->copies,
                             .batch_rows = b->graph->batch_rows,
                             .omits_before = !place->owes_before,
                             .task = &c->task,
                             .ttl_ms = node->ttl_ms,
                             .mark = WATERMARK_NONE,
                             .links = links};
        LIST_PUSH(b->arena, c->ops, &place->ops[i]);
    }
}

static channel *add_channel(builder *b, op *producer, op *target, uint32_t port)
{
    channel *in = ARENA_NEW(b->arena, channel);

    *in = (channel){target, port, {WATERMARK_NONE}, producer};
    in->aside = target->links->node->inputs.items[port].aside;
    producer->links->takers += !in->aside;
    LIST_PUSH(b->arena, target->links->inputs, in);
    return in;
}

/* The consumer's copies that one of the producer's sends to. */
static span copies_reached(route how, uint32_t copy, uint32_t from, uint32_t to)
{
    if (how == ROUTE_FORWARD)
        return (span){copy % to, 1};
    if (how != ROUTE_RESCALE)
        return (span){0, to};
    uint32_t first = copy * to / from;
    return (span){first, MAX((copy + 1) * to / from - first, 1U)};
}

/* Under a budget, all the edges that could have queues share an eighth of it. */
static size_t edge_bytes(const graph *g)
{
    size_t limit = backend_memory_limit(g->settings), edges = 0;

    for (uint32_t i = 0; limit && i < g->nodes.count; i++) {
        const graph_node *node = g->nodes.items[i];

        for (uint32_t k = 0; k < node->inputs.count; k++)
            edges += node->inputs.count > 1 || node->inputs.items[k].route != ROUTE_FORWARD;
    }
    return limit ? MIN(limit / 8 / MAX(edges, 1U), (size_t)EDGE_BYTES) : EDGE_BYTES;
}

static void connect_port(builder *b, const graph_node *node, uint32_t port)
{
    const graph_edge *edge = &node->inputs.items[port];
    const placement *from = place_of(b, edge->from), *to = place_of(b, node);
    size_t limit = b->edge_bytes / from->copies /
                   copies_reached(edge->route, 0, from->copies, to->copies).count;

    limit = MAX(MIN(limit, (size_t)MOST_QUEUE_BYTES), (size_t)LEAST_QUEUE_BYTES);
    for (uint32_t i = 0; i < from->copies; i++) {
        op *producer = &from->ops[i];
        span reached = copies_reached(edge->route, i, from->copies, to->copies);
        output out = {edge};

        producer->links->asides |= edge->aside ? UINT64_C(1) << edge->aside : 0;

        if (from->chains == to->chains)
            out.direct = add_channel(b, producer, &to->ops[i], port);
        for (uint32_t k = 0; !out.direct && k < reached.count; k++) {
            op *consumer = &to->ops[reached.first + k];
            channel *in = add_channel(b, producer, consumer, port);

            in->queue = queue_new(b->arena, producer->task, consumer->task, limit);
            LIST_PUSH(b->arena, consumer->links->chain->queued, in);
            LIST_PUSH(b->arena, out.queues, in->queue);
        }
        LIST_PUSH(b->arena, producer->links->outputs, out);
    }
}

static uint32_t component_of(const builder *b, uint32_t id)
{
    placement *nodes = b->wiring->nodes;

    while (nodes[id].component != id)
        id = nodes[id].component = nodes[nodes[id].component].component;
    return id;
}

static bool add_node(builder *b, const graph_node *node, weir_error *err)
{
    placement *place = place_of(b, node);
    const source_config *config = node->class == &op_source ? node->config : NULL;
    void *shared = node->class->share ? node->class->share(node->config, b->arena) : NULL;

    place->copies = copies_for(b, node);
    if (config && config->class->prepare &&
        !config->class->prepare(&config->plan, b->arena, &place->copies, &shared, err))
        return false;
    place->copies = MAX(place->copies, 1U);
    place->chains = stage_to_join(b, node, place->copies);
    if (!place->chains)
        place->chains = stage_new(b, place->copies);
    add_ops(b, node, shared);

    place->component = node->id;
    for (uint32_t port = 0; port < node->inputs.count; port++) {
        connect_port(b, node, port);
        /* Sources need not keep pace with each other for sharing a table of rejects. */
        if (!node->inputs.items[port].aside)
            b->wiring->nodes[component_of(b, node->inputs.items[port].from->id)].component =
                node->id;
    }
    return true;
}

static void introduce_peers(builder *b, const graph_node *node, const graph_node *other)
{
    const placement *mine = place_of(b, node), *theirs = place_of(b, other);

    for (uint32_t i = 0; i < mine->copies; i++) {
        for (uint32_t k = 0; k < theirs->copies; k++) {
            if (&mine->ops[i] != &theirs->ops[k])
                LIST_PUSH(b->arena, mine->ops[i].links->peers, &theirs->ops[k]);
        }
    }
}

/* From the sinks upwards. */
static void find_who_owes_before(const builder *b)
{
    for (uint32_t id = b->graph->nodes.count; id-- > 0;) {
        const graph_node *node = b->graph->nodes.items[id];
        before_use use = node->class->before;

        for (uint32_t i = 0; i < node->inputs.count; i++)
            place_of(b, node->inputs.items[i].from)->owes_before |=
                use == BEFORE_NEEDED || (use == BEFORE_PASSED && place_of(b, node)->owes_before);
    }
}

bool wiring_init(wiring *w, arena *a, runtime *r, const graph *g, uint32_t parallelism,
                 weir_error *err)
{
    builder b = {w, a, r, g, parallelism, parallelism, .edge_bytes = edge_bytes(g)};
    graph_node *const *nodes = g->nodes.items;

    for (uint32_t i = 0; i < g->nodes.count; i++) {
        b.lanes = MAX(b.lanes, nodes[i]->copies);
        b.caps_all_marks |= nodes[i]->class->steps_by_marks;
    }
    b.first_worker = runtime_claim(r, b.lanes);
    *w = (wiring){arena_zalloc(a, g->nodes.count * sizeof(placement))};
    find_who_owes_before(&b);
    for (uint32_t i = 0; i < g->nodes.count; i++) {
        if (!add_node(&b, nodes[i], err))
            return false;
    }
    for (uint32_t i = 0; i < g->nodes.count; i++) {
        for (uint32_t k = 0; is_watermarked(nodes[i]) && k < g->nodes.count; k++) {
            if (is_watermarked(nodes[k]) && component_of(&b, i) == component_of(&b, k))
                introduce_peers(&b, nodes[i], nodes[k]);
        }
    }
    return true;
}
