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

/// Why a step was not carried out in full.
enum Stop {
    Over,
    Refused(String),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

#[derive(Default)]
struct Runner {
    programs: HashMap<String, Box<dyn Program>>,
    instance: Option<Box<dyn Instance>>,
    /// For the next input.
    reply: Option<String>,
    ticks: u64,
    over: bool,
}

impl Runner {
    fn answer(&mut self, steps: Vec<Step<'_>>) -> Answer {
        let mut answer = Answer::default();
        for step in steps {
            match self.carry_out(step, &mut answer) {
                Ok(()) => answer.steps += 1,
                Err(Stop::Over) => break,
                Err(Stop::Refused(reason)) => {
                    answer.refusal = Some(reason);
                    break;
                }
                Err(Stop::Failed(Failure { words, stack })) => {
                    (answer.fault, answer.stack) = (Some(words), stack);
                    break;
                }
            }
        }
        Answer { ticks: self.ticks, over: self.over, ..answer }
    }

    fn carry_out(&mut self, step: Step<'_>, answer: &mut Answer) -> Result<(), Stop> {
        match step {
            Step::Load(name, form, code) => drop(self.programs.insert(name.into_owned(), load(form, &code)?)),
            Step::Create(name, key) => {
                (self.instance, self.reply, self.ticks, self.over) = (None, None, 0, false);
                self.instance = Some(self.instantiate(&name, key)?);
            }
            Step::Init(setup, given) => {
                self.over = is_over(self.instance()?.init(&setup, given.as_deref())?)?
            }
            Step::Reply(reply) => self.reply = Some(reply.into_owned()),
            Step::Call(name, key, function, request) => {
                answer.texts.push(self.instantiate(&name, key)?.answer(function, &request)?);
            }
            Step::Started => {
                answer.texts.push(self.instance()?.started()?.unwrap_or_else(|| "null".to_owned()))
            }
            Step::Tick(count) => self.tick_until(count)?,
            Step::Check(at, verb, values) => {
                if let Some(reason) = self.unfinished_instance()?.check(at, verb, &values)? {
                    return Err(Stop::Refused(reason));
                }
            }
            Step::Play(numbers) => {
                let mut rest = &*numbers;
                while let &[ticks, at, verb, count, ref after @ ..] = rest {
                    let values;
                    (values, rest) = after.split_at(count as usize);
                    self.tick_until(ticks as u64)?;
                    let reply = self.reply.take();
                    let instance = self.unfinished_instance()?;
                    self.over = is_over(instance.apply(at as u32, verb as u32, values, reply.as_deref())?)?;
                    answer.inputs += 1;
                }
            }
            Step::Manifest => answer.texts.push(self.instance()?.manifest()?),
            Step::Outcome => answer.texts.push(self.instance()?.outcome()?),
            Step::State => answer.texts.push(self.instance()?.state()?),
            Step::Describe => answer.texts.push(self.instance()?.describe()?.unwrap_or_default()),
            Step::Draw => answer.texts.push(self.instance()?.draw()?.unwrap_or_default()),
            Step::Announce => return Err(Stop::Failed("only a studio's program announces games".into())),
            Step::Timing => {
                answer.texts.push(self.instance()?.timing()?.unwrap_or_else(|| "null".to_owned()))
            }
        }
        Ok(())
    }

    fn instantiate(&self, name: &str, key: [u32; 8]) -> Result<Box<dyn Instance>, Failure> {
        self.programs.get(name).ok_or("no such code was loaded")?.instantiate(key)
    }

    fn tick_until(&mut self, count: u64) -> Result<(), Failure> {
        while !self.over && self.ticks < count {
            self.over = match self.instance()?.tick()? {
                Status::Refused(reason) => return Err(format!("the rules refused a tick: {reason}").into()),
                status => matches!(status, Status::Over),
            };
            self.ticks += 1;
        }
        Ok(())
    }

    fn instance(&mut self) -> Result<&mut dyn Instance, Failure> {
        Ok(&mut **self.instance.as_mut().ok_or("no instance was created")?)
    }

    fn unfinished_instance(&mut self) -> Result<&mut dyn Instance, Stop> {
        if self.over { Err(Stop::Over) } else { Ok(self.instance()?) }
    }
}

fn is_over(status: Status) -> Result<bool, Stop> {
    match status {
        Status::GoesOn => Ok(false),
        Status::Over => Ok(true),
        Status::Refused(reason) => Err(Stop::Refused(reason)),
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
