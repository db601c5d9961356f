//! The syntax tree: a program as it was written.

use crate::Span;
use cminus_runtime::Scalar;
use std::{collections::HashSet, rc::Rc};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

pub struct Program {
    pub closure: Option<Closure>,
    pub items: Vec<Stmt>,
    /// Names in text that could not be parsed, which may have declared them.
    pub unparsed: HashSet<Rc<str>>,
}

/// `|int a, console| -> int`
pub struct Closure {
    pub params: Vec<Param>,
    /// Where `console` stands among the parameters.
    pub console: Option<usize>,
    pub result: Option<TypeName>,
    pub span: Span,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Declaration(Specifiers, Vec<(Declarator, Option<Initializer>)>),
    Function(Box<Function>),
    StaticAssert(Expr, String),
    Expr(Expr),
    Block(Vec<Stmt>),
    /// The `if`, each `else if`, and the `else`.
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    /// `while` is a `for` with a condition alone.
    For {
        init: Option<Box<Stmt>>,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Box<Stmt>,
    },
    Do(Box<Stmt>, Expr),
    Switch(Expr, Box<Stmt>),
    /// `case value:`, or `default:`. Like a label, it is a statement of its own.
    Case(Option<Expr>),
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub struct Function {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    pub body: Vec<Stmt>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Static,
    Extern,
}

pub struct Specifiers {
    pub storage: Option<Storage>,
    pub is_const: bool,
    pub base: Base,
    pub span: Span,
}

pub enum Base {
    Void,
    Scalar(Scalar),
    Named(Name),
    Struct(Option<Name>, Option<StructBody>),
    Enum(Box<Enum>),
    TypeOf(Box<Subject>),
}

pub struct StructBody {
    pub members: Vec<(Specifiers, Vec<Declarator>)>,
    /// The most that a member is aligned to, under `#pragma pack`.
    pub pack: Option<u8>,
}

pub struct Enum {
    pub tag: Option<Name>,
    pub underlying: Option<Specifiers>,
    pub constants: Option<Vec<(Name, Option<Expr>)>>,
}

/// What `sizeof`, `alignof` and `typeof` ask about.
pub enum Subject {
    Type(TypeName),
    Expr(Expr),
}

pub struct Declarator {
    pub name: Option<Name>,
    /// From the name outwards: `*a[3]` is an array, of pointers.
    pub layers: Vec<Layer>,
    pub span: Span,
}

pub enum Layer {
    Pointer {
        is_const: bool,
    },
    Array(Option<Expr>),
    /// The parameters, and the span of `...` if there is one.
    Function(Vec<Param>, Option<Span>),
}

pub struct Param {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

/// A type as a cast writes it: a parameter with no name.
pub type TypeName = Param;

pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

pub enum Designator {
    Index(Expr),
    Field(Name),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The length of the longest path down from here.
    pub height: u32,
}

/// An operator's spelling, and its span.
pub type Operator = (&'static str, Span);

pub enum ExprKind {
    Number(Scalar, u64),
    Str(Vec<u8>),
    Name(Rc<str>),
    /// `-`, `+`, `!`, `~`, `*` or `&`.
    Unary(&'static str, Box<Expr>),
    /// `++` or `--`.
    Step {
        op: Operator,
        target: Box<Expr>,
        postfix: bool,
    },
    /// Any operator with two operands but assignment; `&&`, `||` and the comma too.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `=`, `+=` and their kin.
    Assign(Operator, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Index(Box<Expr>, Box<Expr>),
    Member {
        of: Box<Expr>,
        field: Name,
        arrow: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    Compound(Box<TypeName>, Box<Initializer>),
    SizeOf(Box<Subject>),
    AlignOf(Box<Subject>),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Self::Expr(expr) => expr.span,
            Self::List(_, span) => *span,
        }
    }
}

impl Expr {
    /// The bytes of a string literal, which may be under casts.
    pub fn text(&self) -> Option<&[u8]> {
        match &self.kind {
            ExprKind::Str(bytes) => Some(bytes),
            ExprKind::Cast(_, operand) => operand.text(),
            _ => None,
        }
    }
}
