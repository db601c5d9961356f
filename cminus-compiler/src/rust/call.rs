//! Calls: to other functions, to Rust, and to the primitives.

use super::context;
use super::expr::Code;
use super::function::Body;
use super::syntax::{self, list};
use crate::tree::{Access, Callee, Expr, FuncId, ImportId, Linkage, Passing, Scalar};
use cminus_runtime::Primitive;
use std::fmt::Write;

impl Body<'_> {
    pub fn call(&mut self, callee: Callee, args: &[Expr], call: &Expr, is_mut: bool) -> Code {
        let at = self.program.at(call.span);
        match callee {
            Callee::Function(id) => self.call_function(id, args, &at, is_mut),
            Callee::Import(id) => self.call_import(id, args, &at),
            Callee::Primitive(primitive) => self.primitive(primitive, args, &at),
        }
    }

    fn call_function(&mut self, id: FuncId, args: &[Expr], at: &str, is_mut: bool) -> Code {
        let (program, unit) = (self.program, self.program.unit);
        let callee = &unit[id];
        let deeper = if unit[self.id].cycle == callee.cycle { "depth + 1" } else { "0" };
        let (own, other) = (self.recursion, &*program.functions[id.index()]);
        let (name, depth) = if id == self.id { (own.name, own.depth) } else { (other, deeper) };
        // `g` and `host` come last, so that the arguments before them can still borrow them.
        let rest = context(
            program.usage.needs[id.index()],
            callee.cycle.map(|_| depth),
            if callee.linkage == Linkage::Library { at } else { "run" },
        );
        let shares = if callee.result_written && !is_mut { ".shared()" } else { "" };
        self.combine(&self.operands(id, args), |args| {
            let args = list(args.iter().map(|arg| arg.text.clone()).chain(rest), |it| it);
            format!("{name}({args})?{shares}").into()
        })
    }

    fn operands<'e>(&self, id: FuncId, args: &'e [Expr]) -> Vec<(&'e Expr, bool)> {
        let unit = self.program.unit;
        args.iter().zip(unit[id].params.iter().map(|&var| unit[var].written)).collect()
    }

    /// Goes back to the top with new parameters. That counts as a call, so it has an end.
    pub fn tail_call(&mut self, call: &Expr, args: &[Expr]) -> String {
        let params = list(&self.program.unit[self.id].params, |var| self.locals[var].clone());
        let assignment = self.combine(&self.operands(self.id, args), |args| {
            format!("({params}) = ({})", list(args, |arg| arg.text.clone())).into()
        });
        let (assignment, at) = (assignment.sealed().text, self.program.at(call.span));
        format!("{assignment}; depth = {at}.descend(depth)?; continue 'again;")
    }

    fn call_import(&mut self, id: ImportId, args: &[Expr], at: &str) -> Code {
        let program = self.program;
        let (signature, name) = (&program.unit[id].signature, &program.imports[id.index()]);
        let hidden = args.len() - signature.params.len();
        let writes = |passing: &Passing| matches!(passing, Passing::Pointer(_, Access::Mut));
        let flags = std::iter::repeat_n(true, hidden).chain(signature.params.iter().map(writes));
        let codes = args.iter().zip(flags).map(|(arg, is_mut)| self.expr(arg, is_mut)).collect();
        self.join(codes, args.len(), |codes| {
            let (result, args) = codes.split_at(hidden);
            let args = || {
                args.iter().zip(&signature.params).map(|(code, passing)| (code.operand(), passing))
            };
            let mut before = String::new();
            if program.usage.all.console {
                _ = write!(before, "{at}.flush(Ok(()), host.console)?;");
            }
            let pointers =
                Vec::from_iter(args().filter(|arg| matches!(arg.1, Passing::Pointer(..))));
            for (index, (p, first)) in pointers.iter().enumerate() {
                for (q, _) in
                    pointers[..index].iter().filter(|second| writes(first) || writes(second.1))
                {
                    _ = write!(before, "{q}.apart({p}.shared(), {at})?;");
                }
            }
            let args = list(args(), |(arg, passing)| match passing {
                Passing::Scalar(Scalar::Size) => format!("{at}.size({arg})?"),
                Passing::Scalar(_) => arg,
                Passing::Pointer(_, Access::Const) => format!("lend!(slice {arg}.rest({at})?)"),
                Passing::Pointer(_, Access::Mut) => format!("lend!(slice_mut {arg}.rest({at})?)"),
                Passing::Struct(_) => format!("{arg}.get(0, {at})?"),
            });
            let callee = if program.is_closure() {
                format!("(host.{name})")
            } else {
                format!("Imports::{name}")
            };
            let call = Code::from(format!("{at}.import({callee}({args}))?"));
            let mut call = match (result, &signature.result) {
                ([result], _) => format!("{}.set(0, {}, {at})?", result.text, call.text).into(),
                (_, Some(Passing::Scalar(it))) => {
                    call.cast(syntax::boundary(*it), syntax::value(*it))
                }
                _ => call,
            };
            call.before = before;
            call
        })
    }

    fn primitive(&mut self, primitive: Primitive, args: &[Expr], at: &str) -> Code {
        use Primitive::*;
        let writes = matches!(primitive, Move | Fill | Format);
        let operands = Vec::from_iter(args.iter().zip((0..).map(|index| writes && index == 0)));
        let method = if primitive == Move { "copy" } else { primitive.name() };
        self.combine(&operands, |codes| {
            let rest = || list(codes.iter().skip(1), |code| code.text.clone());
            let trap = |kind: &str| format!("{at}.check(false, TrapKind::{kind})?");
            Code::from(match primitive {
                PrintI | PrintB | PutInt | PutChar => {
                    format!("{at}.{method}({}, host.console)?", codes[0].text)
                }
                Print => format!("{}.print({}, {at}, host.console)?", codes[0].operand(), rest()),
                GetChar => "host.console.read().map_or(-1, |byte| byte as i32)".into(),
                PeekChar => "host.console.peek().map_or(-1, |byte| byte as i32)".into(),
                Exit => trap(&format!("Exit({})", codes[0].text)),
                Fail => trap("AssertionFailed"),
                NoNumber => trap("NoNumber"),
                Move | Fill | Compare | Format | Parse => {
                    format!("{}.{method}({}, {at})?", codes[0].operand(), rest())
                }
            })
        })
    }
}
