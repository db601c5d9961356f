// Finds shortest paths in a random sparse graph with Dijkstra's algorithm and a binary heap.

const int NODES = 10000;
const int UNREACHED = 1000000000;

int first_edge[10000];
int next_edge[60000];
int edge_target[60000];
int edge_length[60000];
int edge_count;
int distance[10000];

int heap_key[60001];
int heap_node[60001];
int heap_size;

int random_state;

int random_below(int limit) {
    random_state = random_state * 1664525 + 1013904223;
    return ((random_state >> 8) & 0xffffff) % limit;
}

void add_edge(int from, int to, int length) {
    edge_target[edge_count] = to;
    edge_length[edge_count] = length;
    next_edge[edge_count] = first_edge[from];
    first_edge[from] = edge_count++;
}

void push(int key, int node) {
    int hole = heap_size++;
    while (hole > 0) {
        int parent = (hole - 1) / 2;
        if (heap_key[parent] <= key) break;
        heap_key[hole] = heap_key[parent];
        heap_node[hole] = heap_node[parent];
        hole = parent;
    }
    heap_key[hole] = key;
    heap_node[hole] = node;
}

void remove_smallest(void) {
    heap_size--;
    int key = heap_key[heap_size];
    int node = heap_node[heap_size];
    int hole = 0;
    while (2 * hole + 1 < heap_size) {
        int child = 2 * hole + 1;
        if (child + 1 < heap_size && heap_key[child + 1] < heap_key[child]) child++;
        if (key <= heap_key[child]) break;
        heap_key[hole] = heap_key[child];
        heap_node[hole] = heap_node[child];
        hole = child;
    }
    heap_key[hole] = key;
    heap_node[hole] = node;
}

void find_paths(int source) {
    for (int node = 0; node < NODES; node++) distance[node] = UNREACHED;
    distance[source] = 0;
    heap_size = 0;
    push(0, source);
    while (heap_size > 0) {
        int so_far = heap_key[0];
        int node = heap_node[0];
        remove_smallest();
        if (so_far > distance[node]) continue;
        for (int edge = first_edge[node]; edge != -1; edge = next_edge[edge]) {
            int target = edge_target[edge];
            if (so_far + edge_length[edge] < distance[target]) {
                distance[target] = so_far + edge_length[edge];
                push(distance[target], target);
            }
        }
    }
}

int bench(int seed) {
    random_state = seed;
    edge_count = 0;
    for (int node = 0; node < NODES; node++) {
        first_edge[node] = -1;
        add_edge(node, (node + 1) % NODES, 1000);
        for (int i = 0; i < 5; i++) {
            int target = random_below(NODES);
            add_edge(node, target, 1 + random_below(1000));
        }
    }

    int checksum = 0;
    for (int query = 0; query < 16; query++) {
        find_paths(random_below(NODES));
        for (int node = 0; node < NODES; node++) checksum = checksum * 31 + distance[node];
    }
    return checksum;
}
