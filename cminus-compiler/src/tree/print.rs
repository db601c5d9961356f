//! Draws the tree, one node to a line.

use super::{Callee, Expr, ExprKind, Home, Item, Label, Stmt, Type, Unit, Var};
use std::fmt::{self, Display, Formatter};

/// A line of text, and what hangs from it.
enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
    Group(String, Vec<Node<'a>>),
}

/// Past this many columns, deeper nodes are indented no further.
const MAX_INDENT: usize = 600;

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (variable, index) in self.variables.iter().zip(0..) {
            if variable.home != Home::Local {
                writeln!(f, "global {}", self.declaration(Var(index)))?;
            }
        }
        for function in &self.functions {
            let params: Vec<_> = function.params.iter().map(|&var| self.declaration(var)).collect();
            let title = match &*function.name {
                "" => "program".into(),
                name => format!(
                    "function {name}({}): {}",
                    params.join(", "),
                    self.name_of(function.result)
                ),
            };
            self.draw(f, group(title, &function.body), &mut String::new())?;
        }
        Ok(())
    }
}

fn group(title: impl Into<String>, body: &[Stmt]) -> Node<'_> {
    Node::Group(title.into(), body.iter().map(Node::Stmt).collect())
}

fn label(label: &Label) -> String {
    format!("L{}", label.0)
}

impl Unit {
    fn draw(&self, f: &mut Formatter, node: Node, indent: &mut String) -> fmt::Result {
        let (title, children) = match node {
            Node::Stmt(Stmt::Expr(expr)) | Node::Expr(expr) => {
                (self.expr_title(expr), expr.operands().map(Node::Expr).collect())
            }
            Node::Stmt(stmt) => self.stmt_node(stmt),
            Node::Group(title, children) => (title, children),
        };
        writeln!(f, "{title}")?;
        let (count, len) = (children.len(), indent.len());
        for (child, number) in children.into_iter().zip(1..) {
            write!(f, "{indent}{}", if number == count { "└─ " } else { "├─ " })?;
            if len < MAX_INDENT {
                indent.push_str(if number == count { "   " } else { "│  " });
            }
            self.draw(f, child, indent)?;
            indent.truncate(len);
        }
        Ok(())
    }

    fn stmt_node<'a>(&self, stmt: &'a Stmt) -> (String, Vec<Node<'a>>) {
        let mut children: Vec<_> = stmt.exprs().into_iter().map(Node::Expr).collect();
        let title = match stmt {
            Stmt::Declare(var, _) => format!("declare {}", self.declaration(*var)),
            Stmt::Expr(_) => String::new(),
            Stmt::Block(name, body) => {
                children.extend(body.iter().map(Node::Stmt));
                name.as_ref().map_or("block".into(), |name| format!("block {}", label(name)))
            }
            Stmt::If(arms, otherwise) => {
                let arms = arms.iter().map(|(test, body)| [Node::Expr(test), group("then", body)]);
                children = arms.flatten().collect();
                children.extend((!otherwise.is_empty()).then(|| group("else", otherwise)));
                "if".into()
            }
            Stmt::Loop(name, _, body) => {
                children.push(group("do", body));
                format!("loop {}", label(name))
            }
            Stmt::Switch(_, arms, otherwise) => {
                children.extend(
                    arms.iter().map(|(cases, body)| group(format!("case {cases:?}"), body)),
                );
                children.push(group("default", otherwise));
                "switch".into()
            }
            Stmt::Break(name, _) => format!("break {}", label(name)),
            Stmt::Continue(name, _) => format!("continue {}", label(name)),
            Stmt::Label(name) => format!("label {}", label(name)),
            Stmt::Goto(name, _) => format!("goto {}", label(name)),
            Stmt::Return(..) => "return".into(),
        };
        (title, children)
    }

    fn expr_title(&self, expr: &Expr) -> String {
        let title = match &expr.kind {
            ExprKind::Const(_) if expr.ty == Type::Void => "nothing".into(),
            ExprKind::Const(0) if expr.ty == Type::POINTER => "null".into(),
            ExprKind::Const(word) => expr.ty.scalar().show(*word).to_string(),
            ExprKind::Function(id) => format!("address of {}", self[*id].name),
            ExprKind::Read(var) => self[*var].name.to_string(),
            ExprKind::Assign(var, _) => format!("assign {}", self[*var].name),
            ExprKind::Clear(var) => format!("clear {}", self[*var].name),
            ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => op.name().into(),
            ExprKind::Convert(_) => "convert".into(),
            ExprKind::Load(..) => "get".into(),
            ExprKind::Store(..) => "put".into(),
            ExprKind::Offset(_, _, stride) => format!("index × {stride}"),
            ExprKind::Member(_, id, field) => format!("member {}", self[*id].fields[*field].name),
            ExprKind::Bound(_, length) => format!("bound {length}"),
            ExprKind::Block(_) => "block".into(),
            ExprKind::And(..) => "&&".into(),
            ExprKind::Or(..) => "||".into(),
            ExprKind::Conditional(..) => "?:".into(),
            ExprKind::Sequence(..) => "sequence".into(),
            ExprKind::Keep(..) => "keep first".into(),
            ExprKind::Let(var, ..) => format!("let {}", self[*var].name),
            ExprKind::Call(Callee::Function(id), _) => format!("call {}", self[*id].name),
            ExprKind::Call(Callee::Import(id), _) => format!("call {}", self[*id].name),
            ExprKind::Call(Callee::Pointer, _) => "call through".into(),
            ExprKind::Call(Callee::Primitive(primitive), _) => primitive.name().into(),
        };
        if expr.ty == Type::Void { title } else { format!("{title}: {}", self.name_of(expr.ty)) }
    }

    fn declaration(&self, var: Var) -> String {
        let variable = &self[var];
        match &variable.object {
            Some(layout) => {
                format!("{}: {}[{}]", variable.name, self.item_name(layout.item), layout.len())
            }
            None if let Some(item) = variable.items() => {
                format!("{}: {}*", variable.name, self.item_name(item))
            }
            None => format!("{}: {}", variable.name, self.name_of(variable.ty)),
        }
    }

    fn name_of(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Scalar(scalar) => scalar.to_string(),
        }
    }

    fn item_name(&self, item: Item) -> String {
        match item {
            Item::Scalar(scalar) => scalar.to_string(),
            Item::Struct(id) => {
                let keyword = if self[id].is_union { "union" } else { "struct" };
                format!("{keyword} {}", self[id].names.first().map_or("", |name| name))
            }
        }
    }
}
