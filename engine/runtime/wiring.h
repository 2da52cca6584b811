/* Turns a graph into chains of operators and the queues between them. */
#pragma once

#include "engine/runtime/chain.h"

/* The copies of one node. */
typedef struct placement {
    op *ops;
    uint32_t copies;
    chain *chains;            /* of its stage, one for each copy */
    const graph_node *origin; /* the one source copy behind all its rows, if there is just one */
    bool owes_before;         /* some consumer needs each -U */
    uint32_t component;       /* the same for all nodes that are connected */
} placement;

typedef struct wiring {
    placement *nodes; /* by node id */
    LIST(chain *) chains;
} wiring;

/* Prepares the sources and gives each task a worker. Nothing is opened or started. */
MUST_CHECK bool wiring_init(wiring *w, arena *a, runtime *r, const graph *g, uint32_t parallelism,
                            weir_error *err);
