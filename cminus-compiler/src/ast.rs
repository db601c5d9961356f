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
    /// Names that the expressions in functions use.
    pub used_by_functions: HashSet<Rc<str>>,
    /// It names `_Bool`, or has a `bool` of its own.
    pub has_older_bool: bool,
    /// The library's headers that it includes.
    pub headers: HashSet<String>,
    /// For a module, the macros that are expressions.
    pub definitions: Vec<(Name, Expr)>,
}

/// `|int a, console| -> int`
pub struct Closure {
    pub params: Params,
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
    /// `case values:`, or `default:`. Like a label, it is a statement of its own.
    Case(Option<Range>),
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
    /// Why its body was skipped, which is a mistake only if it can be reached.
    pub refusal: Option<(Span, &'static str)>,
}

/// `first`, or gcc's `first ... last`.
pub struct Range {
    pub first: Expr,
    pub last: Option<Expr>,
}

/// One choice of `_Generic`.
pub struct Association {
    /// `None` for `default`.
    pub ty: Option<TypeName>,
    pub value: Expr,
}

/// A string literal, without its final zero.
pub struct Text {
    pub units: Vec<u32>,
    pub unit: Scalar,
}

impl Text {
    pub fn narrow(bytes: &[u8]) -> Self {
        Self { units: bytes.iter().map(|&byte| byte.into()).collect(), unit: Scalar::Char }
    }

    /// Its bytes, unless it is wide.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        (self.unit == Scalar::Char).then(|| self.units.iter().map(|&unit| unit as u8).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Static,
    Extern,
}

pub struct Specifiers {
    pub storage: Option<Storage>,
    pub is_inline: bool,
    pub qualifiers: Qualifiers,
    pub base: Base,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
}

impl Qualifiers {
    pub const NONE: Self = Self { is_const: false, is_volatile: false };
    pub const CONST: Self = Self { is_const: true, ..Self::NONE };
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
        }
    }
}

/// The attributes that change a layout.
#[derive(Default)]
pub struct Attributes {
    pub is_packed: bool,
    pub alignments: Vec<Alignment>,
}

pub enum Alignment {
    Bytes(Expr),
    Of(Box<TypeName>),
    /// `aligned` alone.
    Largest,
}

pub enum Base {
    Void,
    Scalar(Scalar),
    /// `long long` or `long double`, which only `_Generic` tells from `long` and `double`.
    Longer(Scalar),
    Named(Name),
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    TypeOf(Box<Subject>),
}

/// A struct or a union.
pub struct Struct {
    pub is_union: bool,
    pub tag: Option<Name>,
    pub body: Option<StructBody>,
    /// It is `struct tag;`, which hides a tag of an outer scope.
    pub stands_alone: bool,
}

pub struct Member {
    pub declarator: Declarator,
    /// That of a bit-field.
    pub width: Option<Expr>,
}

pub struct StructBody {
    pub members: Vec<(Specifiers, Vec<Member>)>,
    pub assertions: Vec<Stmt>,
    pub attributes: Attributes,
    /// The most that a member is aligned to, under `#pragma pack`.
    pub pack: Option<u8>,
}

pub struct Enum {
    pub tag: Option<Name>,
    pub is_packed: bool,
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
    pub attributes: Attributes,
    pub span: Span,
}

pub enum Layer {
    Pointer(Qualifiers),
    Array(Option<Expr>),
    Function(Params),
}

pub struct Params {
    pub list: Vec<Param>,
    /// The span of `...`.
    pub dots: Option<Span>,
    /// They are written `()`, in a declaration that is no definition.
    pub is_open: bool,
    /// Their types are given after the list, so their arguments arrive promoted.
    pub is_old_style: bool,
}

pub struct Param {
    /// Old-style parameters may share them.
    pub specifiers: Rc<Specifiers>,
    pub declarator: Declarator,
}

/// A type as a cast writes it: a parameter with no name.
pub type TypeName = Param;

pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

pub enum Designator {
    Index(Range),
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
    /// A number with the suffix of `long long` or `long double`.
    Longer(Scalar, u64),
    Str(Text),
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
    /// `a ?: b`
    Otherwise(Box<[Expr; 2]>),
    /// `({ … })`
    Statements(Vec<Stmt>),
    Generic(Box<Expr>, Vec<Association>),
    /// `va_arg`
    NextArgument(Box<Expr>, Box<TypeName>),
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
