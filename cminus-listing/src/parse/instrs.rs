//! The instructions of each function, once every name is declared.

use super::line::{Line, Parsed};
use super::{Body, Reader, finish, resolve};
use crate::pointers::Pointers;
use alloc::{format, string::String, vec::Vec};
use cminus_runtime::{Case, Function, Instr, Label, Op, Primitive, Scalar, Signature};
use cminus_runtime::{SignatureId, TableId, Var, Verified, Word};

impl Reader<'_> {
    pub(super) fn function(&mut self, body: &Body) -> Parsed {
        let first_var = Var(self.code.variables.len() as u32);
        let first_table = self.code.tables.len();
        self.code.variables.to_mut().extend_from_slice(&body.locals);
        // A line may be several instructions, so at first a label is the number of its line.
        let mut starts = Vec::from([self.next_label()]);
        for (mut line, place) in body.instrs.iter().copied().zip(0..) {
            let mark = [self.next_label().0, 0, line.number, line.column];
            self.code.marks.to_mut().push(mark);
            let start = line;
            let mnemonic = line.word("an instruction")?.to_ascii_lowercase();
            let only_follows = place > 0 && !body.labelled.contains(&place);
            if !self.migrate(&mnemonic, &mut line, only_follows)? {
                let instr = self.instr(&mnemonic, &start, &mut line, body, first_var)?;
                self.add(instr);
            }
            finish(&line)?;
            starts.push(self.next_label());
        }
        let jumps = self.code.instrs.to_mut()[starts[0].index()..].iter_mut();
        let cases =
            self.code.tables.to_mut()[first_table..].iter_mut().flat_map(|cases| cases.to_mut());
        for label in jumps.filter_map(Instr::target_mut).chain(cases.map(|(_, label)| label)) {
            *label = starts[label.index()];
        }
        let function = Function {
            name: String::from(body.name).into(),
            params: body.params,
            result: body.result,
            variables: first_var.0..self.code.variables.len() as u32,
            instrs: starts[0].0..self.next_label().0,
        };
        self.code.functions.to_mut().push(function);
        Ok(())
    }

    pub(super) fn next_label(&self) -> Label {
        Label(self.code.instrs.len() as u32)
    }

    pub(super) fn add(&mut self, instr: Instr) {
        self.code.instrs.to_mut().push(instr);
    }

    /// Reads what follows the `mnemonic` that stood at `start`.
    fn instr(
        &mut self,
        mnemonic: &str,
        start: &Line,
        line: &mut Line,
        body: &Body,
        first_var: Var,
    ) -> Parsed<Instr> {
        let var = |line: &mut Line| {
            let local = |index| Var(first_var.0 + index);
            resolve(line, "variable", |name| {
                let exact = body.local_names.exact(name).map(local).or(self.globals.exact(name));
                exact.or(body.local_names.get(name).map(local)).or(self.globals.get(name))
            })
        };
        let label =
            |line: &mut Line| resolve(line, "label", |name| body.labels.get(name).map(Label));
        Ok(match mnemonic {
            "push" => Instr::Push(i32::from_word(line.number(Scalar::I32)?)),
            "lpush" => Instr::PushLong(i64::from_word(line.number(Scalar::I64)?)),
            "fpush" => Instr::PushFloat(f32::from_word(line.number(Scalar::F32)?)),
            "dpush" => Instr::PushDouble(f64::from_word(line.number(Scalar::F64)?)),
            "address" => match resolve(line, "function", |name| self.callee(name))? {
                Instr::Call(id) => Instr::PushFunction(id),
                _ => return Err(start.error("an import has no address; call it from a `.func`")),
            },
            "load" => Instr::Load(var(line)?),
            "store" => Instr::Store(var(line)?),
            "clear" => Instr::Clear(var(line)?),
            "index" => {
                let stride = if line.is_empty() { 1 } else { line.count()? };
                if !line.eat_word("bytes") && !line.eat_word("byte") {
                    self.counting.push(self.next_label());
                }
                Instr::Index(stride)
            }
            "member" => Instr::Member(line.count()?),
            "bound" => Instr::Bound(line.count()?),
            "get" => Instr::Get(if line.is_empty() { Scalar::I32 } else { line.scalar()? }),
            "put" => Instr::Put(if line.is_empty() { Scalar::I32 } else { line.scalar()? }),
            "jump" => Instr::Jump(label(line)?),
            "jumpif" => Instr::JumpIf(label(line)?),
            "jumpunless" => Instr::JumpUnless(label(line)?),
            "switch" => {
                let mut cases = Vec::<Case>::new();
                while !line.is_empty() {
                    let value = line.number(Scalar::I64)? as i64;
                    cases.push((value, line.expect(":").and_then(|()| label(line))?));
                }
                cases.sort_unstable();
                let mut values = cases.array_windows().map(|[(first, _), (next, _)]| (first, next));
                if let Some((value, _)) = values.find(|(first, next)| first == next) {
                    return Err(start.error(format!("the case {value} comes twice")));
                }
                self.code.tables.to_mut().push(cases.into());
                Instr::Switch(TableId(self.code.tables.len() as u32 - 1))
            }
            "call" => resolve(line, "function", |name| self.callee(name))?,
            "callpointer" => {
                let params = line.params()?.into_iter().map(|param| param.scalar());
                let result = line.result()?.map(|result| result.scalar());
                let signatures = self.code.signatures.to_mut();
                let id = self.signatures.entry(Signature::new(params, result));
                Instr::CallPointer(*id.or_insert_with_key(|signature| {
                    signatures.push(signature.clone());
                    SignatureId(signatures.len() as u32 - 1)
                }))
            }
            _ => without_operand().find(|instr| instr.mnemonic() == mnemonic).ok_or_else(|| {
                let hint = if mnemonic == "mul" { "; did you mean `times`?" } else { "" };
                start.error(format!("`{mnemonic}` is not an instruction{hint}"))
            })?,
        })
    }

    /// Turns counts of elements into bytes. `draft` is the same code, verified as it stands.
    pub(super) fn count_in_bytes(&mut self, draft: &Verified) -> Parsed {
        let pointers = Pointers::new(draft, &self.elements);
        for &at in self.counting.iter().filter(|&&at| draft.depth_before(at).is_some()) {
            let size = pointers.element_below_top(at).ok_or_else(|| {
                let message = "the size of this pointer's elements is not declared; \
                               count in bytes, as `index 4 bytes` does";
                self.error_at(at, message.into())
            })?;
            if let Instr::Index(count) = self.code.instrs[at.index()] {
                // The verifier refuses a stride that is too long.
                self.code.instrs.to_mut()[at.index()] = Instr::Index(count.saturating_mul(size));
            } else {
                // The `lsub` of a `distance`, which its divisor follows.
                self.code.instrs.to_mut()[at.index() + 1] = Instr::PushLong(size.into());
            }
        }
        Ok(())
    }
}

fn without_operand() -> impl Iterator<Item = Instr> {
    [Instr::Dup, Instr::Pop, Instr::Return]
        .into_iter()
        .chain(Op::ALL.iter().copied().map(Instr::Op))
        .chain(Primitive::ALL.iter().copied().map(Instr::Primitive))
}
