//! `switch`, `goto` and early exits. No jump passes over the declaration of a variable in use.

use super::Generator;
use super::loops::counter;
use super::types::Scalar;

impl Generator {
    /// Generates code from which `exits` may be taken.
    pub fn with_exits(&mut self, exits: &[&str], generate: impl FnOnce(&mut Self)) {
        let outer = self.frame.exits.len();
        self.frame.exits.extend(exits.iter().map(|&exit| exit.to_owned()));
        generate(self);
        self.frame.exits.truncate(outer);
    }

    pub fn conditional_exit(&mut self) -> Option<()> {
        let exit = self.random.pick_any(&self.frame.exits)?.clone();
        let test = self.condition(2);
        self.line(format!("if ({test}) {exit};"));
        Some(())
    }

    /// Seldom taken, as it hides the rest of the function.
    pub fn early_return(&mut self) -> Option<()> {
        self.frame.may_return_early.then_some(())?;
        let (test, exit) = (self.condition(1), self.return_statement());
        self.line(format!("if ({test} && hash % 3 == 1) {exit}"));
        Some(())
    }

    pub fn switch(&mut self) -> Option<()> {
        // A stride of one invites a jump table, and the others a search.
        let stride: i64 = self.random.pick(&[1, 1, 1, 37, -1000, 0x1_0000_0001]);
        let subject = format!("({} % 5)", self.integer(2));
        let subject = match stride {
            1 => subject,
            _ => format!("(int){subject} * {stride}"),
        };
        let mut labels: Vec<_> = (-1..5).map(|case| format!("case {}:", case * stride)).collect();
        labels.push("default:".to_owned());
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.within(3..=7));

        self.open(format!("switch ({subject})"));
        self.with_exits(&["break"], |g| {
            for group in labels.chunks(2 + usize::from(!g.has_room())) {
                g.line(group.join(" "));
                g.source.nesting += 1;
                g.statement();
                if g.random.percent(60) {
                    g.source.append_to_line(g.source.line_count() - 1, " break;");
                }
                g.source.nesting -= 1;
            }
        });
        self.close();
        Some(())
    }

    pub fn goto_forwards(&mut self) -> Option<()> {
        let label = self.conditional_goto("done");
        self.with_exits(&[&format!("goto {label}")], Self::statements);
        self.line(format!("{label}:;"));
        Some(())
    }

    pub fn goto_backwards(&mut self) -> Option<()> {
        let (trips, n) = (self.any_trips(), self.start_counter());
        let label = self.fresh_name("again");
        self.line(format!("{label}:"));
        self.repeated(trips, counter(&n, Scalar::Int, trips), Self::statements);
        self.line(format!("if (++{n} < {trips}) goto {label};"));
        Some(())
    }

    /// Jumps into the middle of a branch, or of a loop, which then has two entries.
    pub fn goto_inwards(&mut self) -> Option<()> {
        let counter_name = self.random.percent(60).then(|| self.start_counter());
        let label = self.conditional_goto("inside");
        let body = |g: &mut Self| {
            g.statement();
            g.line(format!("{label}:"));
            g.statements();
        };
        if let Some(n) = counter_name {
            let trips = self.any_trips();
            self.open(format!("for (; {n} < {trips}; {n}++)"));
            self.loop_body(trips, counter(&n, Scalar::Int, trips), body);
        } else {
            let test = self.condition(1);
            self.open(format!("if ({test})"));
            body(self);
        }
        self.close();
        Some(())
    }

    /// Returns the label, for the caller to place.
    fn conditional_goto(&mut self, prefix: &str) -> String {
        let (test, label) = (self.condition(1), self.fresh_name(prefix));
        self.line(format!("if ({test}) goto {label};"));
        label
    }
}
