//! The embedded runner: carries out steps in QuickJS or wasmi. It has a process to itself, which its host limits.

mod instance;
mod javascript;
mod webassembly;

use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use instance::{Failure, Instance, Program, Status};

use crate::protocol::{Answer, Form, Step};

/// Answers the requests on standard input until it ends.
pub(crate) fn serve() -> io::Result<()> {
    let answer_all = || {
        let mut runner = Runner::default();
        let mut output = io::stdout().lock();
        for line in io::stdin().lock().lines() {
            let mut answer = serde_json::to_vec(&runner.answer(serde_json::from_str(&line?)?))?;
            answer.push(b'\n');
            output.write_all(&answer)?;
        }
        Ok(())
    };
    let running = thread::Builder::new().stack_size(2 * javascript::STACK_BYTES).spawn(answer_all)?;
    running.join().map_err(|_| io::Error::other("the runner panicked"))?
}

#[derive(Default)]
struct Runner {
    programs: HashMap<String, Box<dyn Program>>,
    instance: Option<Box<dyn Instance>>,
    ticks: u64,
    over: bool,
}

impl Runner {
    fn answer(&mut self, steps: Vec<Step<'_>>) -> Answer {
        let mut answer = Answer::default();
        for step in steps {
            if self.over && matches!(step, Step::Check(..) | Step::Apply(..)) {
                break;
            }
            match self.carry_out(step, &mut answer.texts) {
                Ok(None) => {
                    answer.steps += 1;
                    continue;
                }
                Ok(refusal) => answer.refusal = refusal,
                Err(Failure { words, stack }) => (answer.fault, answer.stack) = (Some(words), stack),
            }
            break;
        }
        Answer { ticks: self.ticks, over: self.over, ..answer }
    }

    /// Returns the reason, if the module refuses the step.
    fn carry_out(&mut self, step: Step<'_>, texts: &mut Vec<String>) -> Result<Option<String>, Failure> {
        match step {
            Step::Load(name, form, code) => drop(self.programs.insert(name.into_owned(), load(form, &code)?)),
            Step::Create(name, key) => {
                (self.instance, self.ticks, self.over) = (None, 0, false);
                self.instance =
                    Some(self.programs.get(&*name).ok_or("no such code was loaded")?.instantiate(key)?);
            }
            Step::Init(setup) => return self.play(|instance| instance.init(&setup)),
            Step::Check(at, verb, values) => return self.instance()?.check(at, verb, &values),
            Step::Apply(at, verb, values) => return self.play(|instance| instance.apply(at, verb, &values)),
            Step::Tick(count) => {
                while !self.over && self.ticks < count {
                    if let Some(reason) = self.play(|instance| instance.tick())? {
                        return Err(format!("the rules refused a tick: {reason}").into());
                    }
                    self.ticks += 1;
                }
            }
            Step::Manifest => texts.push(self.instance()?.manifest()?),
            Step::Outcome => texts.push(self.instance()?.outcome()?),
            Step::State => texts.push(self.instance()?.state()?),
            Step::Timing => texts.push(self.instance()?.timing()?.unwrap_or_else(|| "null".to_owned())),
        }
        Ok(None)
    }

    fn instance(&mut self) -> Result<&mut dyn Instance, Failure> {
        Ok(&mut **self.instance.as_mut().ok_or("no instance was created")?)
    }

    fn play(
        &mut self,
        act: impl FnOnce(&mut dyn Instance) -> Result<Status, Failure>,
    ) -> Result<Option<String>, Failure> {
        match act(self.instance()?)? {
            Status::GoesOn => {}
            Status::Over => self.over = true,
            Status::Refused(reason) => return Ok(Some(reason)),
        }
        Ok(None)
    }
}

fn load(form: Form, code: &str) -> Result<Box<dyn Program>, Failure> {
    Ok(match form {
        Form::Script => Box::new(javascript::Script::new(code)?),
        Form::Module => Box::new(javascript::IsolatedModule(code.to_owned())),
        Form::WebAssembly => {
            let bytes = BASE64_STANDARD.decode(code).map_err(|error| error.to_string())?;
            Box::new(webassembly::Compiled::new(&bytes)?)
        }
    })
}
