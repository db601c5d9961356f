//! Heap blocks, and the list, the tree or the vector that a program keeps there.
//!
//! A block is a variable like any other while it lives. A jump out of its scope leaks it.

use super::Generator;
use super::effects::MEMORY;
use super::places::Kind;
use super::pointers::Span;

/// Each holds a bounded number of `Key`s, so that an operation has a bounded cost.
#[derive(Clone, Copy)]
pub enum Container {
    List,
    Tree,
    Vector,
}

const LIST: &str = "\
Node *root;
void add(Node **link, Key key, int place) {
    for (; *link && place > 0; place--) link = &(*link)->link[0];
    Node *node = malloc(sizeof *node);
    *node = (Node){.key = key, .link = {*link}};
    *link = node;
    for (int room = 8; *link && room; room--) link = &(*link)->link[0];
    while (*link) { Node *last = *link; *link = last->link[0]; free(last); }
}
void change(Node **head, uint64_t (*by)(uint64_t, uint64_t)) {
    Node *reversed = NULL;
    for (Node *node = *head, *next; node; node = next) {
        next = node->link[0];
        if (by(0, node->key) % 4 == 0) free(node); else node->link[0] = reversed, reversed = node;
    }
    *head = reversed;
}
uint64_t fold(Node *node, uint64_t hash, uint64_t (*by)(uint64_t, uint64_t)) {
    for (Key *key; node && (key = &node->key); node = node->link[0])
        hash = by(hash, ((Node *)((char *)key - offsetof(Node, key)))->key);
    return hash;
}";

const TREE: &str = "\
Node *root;
void add(Node **link, Key key, int place) {
    key = key % 8 + place;
    while (*link && (*link)->key != key) link = (*link)->link + (key > (*link)->key);
    if (!*link) (*link = calloc(1, sizeof **link))->key = key;
}
void change(Node **link, uint64_t (*by)(uint64_t, uint64_t)) {
    Node *node = *link;
    if (!node) return;
    change(&node->link[0], by);
    change(&node->link[1], by);
    if (by(0, node->key) % 3 || (node->link[0] && node->link[1])) return;
    *link = node->link[!node->link[0]];
    free(node);
}
uint64_t fold(Node *node, uint64_t hash, uint64_t (*by)(uint64_t, uint64_t)) {
    return node ? fold(node->link[1], (*by)(fold(node->link[0], hash, by), node->key), by) : ~hash;
}";

const VECTOR: &str = "\
typedef struct { Node *first, *end; } Vector;
Vector root;
void add(Vector *all, Key key, int place) {
    size_t count = (all->first ? all->end - all->first : 0) % 12;
    all->first = realloc(all->first, (count + 1) * sizeof(Node));
    all->end = all->first + count + 1;
    Node *gap = all->first + place % (count + 1);
    memmove(gap + 1, gap, (char *)(all->end - 1) - (char *)gap);
    gap->key = key;
}
void change(Vector *all, uint64_t (*by)(uint64_t, uint64_t)) {
    for (Node *node = all->first; node != all->end; node++) node->key = by(1, node->key);
    if (all->first && all->first->key % 4 == 0) free(all->first), *all = (Vector){0};
}
uint64_t fold(Vector all, uint64_t hash, uint64_t (*by)(uint64_t, uint64_t)) {
    while (all.first != all.end) hash = by(hash, (--all.end)->key);
    return hash;
}";

const CONTAINER_COST: usize = 30;

impl Generator {
    pub fn define_container(&mut self) {
        use Container::*;
        self.container = self.random.pick(&[None, Some(List), Some(Tree), Some(Vector)]);
        let Some(container) = self.container else { return };
        let (key, filler) = (self.any_plain_integer(), self.any_scalar());
        let filler = format!("{} filler;", filler.name());
        let mut members = ["Key key;", "struct Node *link[2];", &filler];
        self.random.shuffle(&mut members);
        self.line(format!("typedef {} Key;", key.name()));
        self.line(format!("typedef struct Node {{ {} }} Node;", members.join(" ")));
        self.line("uint64_t weigh(uint64_t sum, uint64_t x) { return sum * 31 + x; }");
        self.line(match container {
            List => LIST,
            Tree => TREE,
            Vector => VECTOR,
        });
    }

    pub fn container_statement(&mut self) -> Option<()> {
        self.container?;
        let is_allowed = self.effects.may_write(MEMORY) && self.frame.can_afford(CONTAINER_COST);
        is_allowed.then(|| self.spend(CONTAINER_COST))?;
        let (key, place, test) = self.purely(|g| (g.integer(2), g.index(5, 1), g.condition(0)));
        let by = self.random.pick(&["mix", "&weigh", &format!("{test} ? mix : weigh")]).to_owned();
        let statement = match self.random.below(5) {
            0 => format!("change(&root, {by});"),
            1 => format!("hash = fold(root, hash, {by});"),
            _ => format!("for (int n = 0; n < 3; n++) add(&root, {key} + n * 5u, {place});"),
        };
        self.line(statement);
        Some(())
    }

    pub fn observe_container(&mut self) {
        if self.container.is_some() {
            self.line("hash = fold(root, hash, mix);");
        }
    }

    /// A block of statements that has a heap block, and perhaps another after that is resized.
    pub fn heap_block(&mut self) -> Option<()> {
        self.effects.may_write(MEMORY).then_some(())?;
        let (mut span, name) = (self.span_where(|_| true)?, self.fresh_name("h"));
        let (pointer, length) = (self.typed_pointer(&span, &name), span.length);
        let size = format!("{length} * sizeof *{name}");
        let block = match self.random.below(3) {
            0 => format!("calloc({length}, sizeof *{name})"),
            _ => format!("memcpy(malloc({size}), {}, {size})", self.address(&span)),
        };
        self.open("");
        self.line(format!("{pointer} = {block};"));
        self.block_with(&span, &name);
        if self.random.percent(50) {
            span.length = self.random.within(1..=2 * length + 2);
            self.line(format!("{name} = realloc({name}, {} * sizeof *{name});", span.length));
            if let more @ 1.. = span.length.saturating_sub(length) {
                self.line(format!("memset({name} + {length}, 0, {more} * sizeof *{name});"));
            }
            self.block_with(&span, &name);
        }
        self.line(format!("free({name});"));
        self.close();
        Some(())
    }

    fn block_with(&mut self, span: &Span, name: &str) {
        self.open("");
        self.scoped(|g| {
            let first = g.scope.len();
            g.declare(span.variable(name, Kind::Cursor));
            g.block();
            g.observe_locals(first);
        });
        self.close();
    }
}
