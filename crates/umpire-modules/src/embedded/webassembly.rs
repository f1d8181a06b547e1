//! WebAssembly modules, in wasmi.

use wasmi::{
    CompilationMode, Config, Engine, Memory, Module, Store, StoreLimits, StoreLimitsBuilder, TrapCode,
    TypedFunc, WasmParams, WasmResults,
};

use super::instance::{Failure, Instance, Program, Status};
use crate::{
    fault::{MEMORY_BYTES, OUT_OF_MEMORY, OUT_OF_STACK},
    protocol::Function,
};

const MOST_CALL_DEPTH: usize = 200_000;
const MOST_STACK_BYTES: usize = 64 << 20;
const MOST_TABLE_ELEMENTS: usize = 100_000;

pub(super) struct Compiled(Module);

impl Compiled {
    pub(super) fn new(bytes: &[u8]) -> Result<Self, Failure> {
        let mut config = Config::default();
        config.ignore_custom_sections(true);
        config.set_max_recursion_depth(MOST_CALL_DEPTH).set_max_stack_height(MOST_STACK_BYTES);
        // So that a module which can't be compiled is refused when it is published.
        config.compilation_mode(CompilationMode::Eager);
        let engine = Engine::new(&config);
        // Left to itself, wasmi starts to translate an instruction before it has checked that the function may have it.
        let module = Module::validate(&engine, bytes)
            .and_then(|()| Module::new(&engine, bytes))
            .map_err(|error| Failure::from(format!("it is not WebAssembly that Umpire runs: {error}")))?;
        if let Some(import) = module.imports().next() {
            let name = format!("{}.{}", import.module(), import.name());
            return Err(Failure::from(format!("it imports {name}, and a module may import nothing")));
        }
        Ok(Self(module))
    }
}

struct WasmInstance {
    store: Store<StoreLimits>,
    key: [u32; 8],
    memory: Memory,
    manifest: TypedFunc<(), u32>,
    buffer: TypedFunc<u32, u32>,
    init: TypedFunc<u32, u32>,
    check: Option<TypedFunc<(u32, u32), u32>>,
    apply: TypedFunc<(u32, u32), u32>,
    tick: TypedFunc<(), u32>,
    outcome: TypedFunc<(), u32>,
    state: TypedFunc<(), u32>,
    message: TypedFunc<(), u32>,
    timing: Option<TypedFunc<(), u32>>,
    describe: Option<TypedFunc<(), u32>>,
    draw: Option<TypedFunc<(), u32>>,
    given: Option<TypedFunc<u32, u32>>,
    started: Option<TypedFunc<(), u32>>,
    reply: Option<TypedFunc<u32, u32>>,
    deal: Option<TypedFunc<u32, u32>>,
    settle: Option<TypedFunc<u32, u32>>,
}

impl Program for Compiled {
    fn instantiate(&self, key: [u32; 8]) -> Result<Box<dyn Instance>, Failure> {
        let limits =
            StoreLimitsBuilder::new().memory_size(MEMORY_BYTES as usize).table_elements(MOST_TABLE_ELEMENTS);
        // A module that could see a growth fail would play on differently from a page, which has no such limit.
        let limits = limits.memories(1).tables(4).trap_on_grow_failure(true).build();
        let mut store = Store::new(self.0.engine(), limits);
        store.limiter(|limits| limits);
        let instance =
            wasmi::Instance::new(&mut store, &self.0, &[]).map_err(|error| Failure::from(cause(&error)))?;
        let memory = instance.get_memory(&store, "memory");
        Ok(Box::new(WasmInstance {
            key,
            memory: memory.ok_or_else(|| Failure::from("it doesn't export `memory`"))?,
            manifest: export(&instance, &store, "umpire_manifest")?,
            buffer: export(&instance, &store, "umpire_buffer")?,
            init: export(&instance, &store, "umpire_init")?,
            check: optional(&instance, &store, "umpire_check")?,
            apply: export(&instance, &store, "umpire_apply")?,
            tick: export(&instance, &store, "umpire_tick")?,
            outcome: export(&instance, &store, "umpire_outcome")?,
            state: export(&instance, &store, "umpire_state")?,
            message: export(&instance, &store, "umpire_message")?,
            timing: optional(&instance, &store, "umpire_timing")?,
            describe: optional(&instance, &store, "umpire_describe")?,
            draw: optional(&instance, &store, "umpire_draw")?,
            given: optional(&instance, &store, "umpire_given")?,
            started: optional(&instance, &store, "umpire_started")?,
            reply: optional(&instance, &store, "umpire_reply")?,
            deal: optional(&instance, &store, "umpire_deal")?,
            settle: optional(&instance, &store, "umpire_settle")?,

            store,
        }))
    }
}

fn export<Parameters: WasmParams, Results: WasmResults>(
    instance: &wasmi::Instance,
    store: &Store<StoreLimits>,
    name: &str,
) -> Result<TypedFunc<Parameters, Results>, Failure> {
    let found = instance.get_typed_func(store, name);
    found.map_err(|error| Failure::from(format!("it doesn't export `{name}` as Umpire calls it: {error}")))
}

fn optional<Parameters: WasmParams, Results: WasmResults>(
    instance: &wasmi::Instance,
    store: &Store<StoreLimits>,
    name: &str,
) -> Result<Option<TypedFunc<Parameters, Results>>, Failure> {
    instance.get_export(store, name).map(|_| export(instance, store, name)).transpose()
}

fn cause(error: &wasmi::Error) -> String {
    match error.as_trap_code() {
        Some(TrapCode::StackOverflow) => OUT_OF_STACK.to_owned(),
        Some(TrapCode::GrowthOperationLimited) => OUT_OF_MEMORY.to_owned(),
        _ => format!("the rules trapped: {error}"),
    }
}

impl WasmInstance {
    fn call<P: WasmParams>(&mut self, function: TypedFunc<P, u32>, parameters: P) -> Result<u32, Failure> {
        function.call(&mut self.store, parameters).map_err(|error| {
            // A panic leaves its message and its line here. Any other message is an earlier refusal's.
            let is_panic = error.as_trap_code() == Some(TrapCode::UnreachableCodeReached);
            let address = is_panic.then(|| self.message.call(&mut self.store, ()).ok()).flatten();
            let message = address.and_then(|address| self.text_at(address).ok()).unwrap_or_default();
            Failure::from(if message.is_empty() { cause(&error) } else { format!("the rules {message}") })
        })
    }

    fn text_at(&self, address: u32) -> Result<String, Failure> {
        let from_address = self.memory.data(&self.store).get(address as usize..).unwrap_or_default();
        let text = from_address
            .split_first_chunk()
            .and_then(|(length, rest)| rest.get(..u32::from_le_bytes(*length) as usize))
            .and_then(|bytes| str::from_utf8(bytes).ok());
        let unreadable = || Failure::from("the module gave a text that is outside its memory, or not UTF-8");
        text.map(str::to_owned).ok_or_else(unreadable)
    }

    fn text(&mut self, function: TypedFunc<(), u32>) -> Result<String, Failure> {
        let address = self.call(function, ())?;
        self.text_at(address)
    }

    fn status<P: WasmParams>(
        &mut self,
        function: TypedFunc<P, u32>,
        parameters: P,
    ) -> Result<Status, Failure> {
        match self.call(function, parameters)? {
            0 => Ok(Status::GoesOn),
            1 => Ok(Status::Over),
            2 => Ok(Status::Refused(self.text(self.message)?)),
            other => Err(Failure::from(format!("the module gave the unknown status {other}"))),
        }
    }

    fn give_input(
        &mut self,
        function: TypedFunc<(u32, u32), u32>,
        at: u32,
        verb: u32,
        values: &[i64],
    ) -> Result<Status, Failure> {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.fill_buffer(&bytes)?;
        self.status(function, (at, verb))
    }

    /// Puts the key and then a text in the buffer. Returns their length.
    fn give_with_key(&mut self, text: &str) -> Result<u32, Failure> {
        let bytes = [self.key.map(u32::to_le_bytes).as_flattened(), text.as_bytes()].concat();
        self.fill_buffer(&bytes).map(|()| bytes.len() as u32)
    }

    /// Gives the module a text for its next call, if there is one and the module takes it.
    fn tell(&mut self, function: Option<TypedFunc<u32, u32>>, text: Option<&str>) -> Result<(), Failure> {
        let Some((function, text)) = function.zip(text) else { return Ok(()) };
        self.fill_buffer(text.as_bytes())?;
        match self.call(function, text.len() as u32)? {
            0 => Ok(()),
            other => Err(format!("the module gave the unknown status {other}").into()),
        }
    }

    fn fill_buffer(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let address = self.call(self.buffer, bytes.len() as u32)?;
        let written = self.memory.write(&mut self.store, address as usize, bytes);
        written.map_err(|_| Failure::from("the module gave a buffer that is outside its memory"))
    }
}

impl Instance for WasmInstance {
    fn manifest(&mut self) -> Result<String, Failure> {
        self.text(self.manifest)
    }

    fn init(&mut self, setup: &str, given: Option<&str>) -> Result<Status, Failure> {
        self.tell(self.given, given)?;
        let length = self.give_with_key(setup)?;
        self.status(self.init, length)
    }

    fn started(&mut self) -> Result<Option<String>, Failure> {
        self.started.map(|started| self.text(started)).transpose()
    }

    fn answer(&mut self, function: Function, request: &str) -> Result<String, Failure> {
        let export = match function {
            Function::Deal => self.deal.ok_or("it doesn't export `umpire_deal`"),
            Function::Settle => self.settle.ok_or("it doesn't export `umpire_settle`"),
        };
        let length = self.give_with_key(request)?;
        let address = self.call(export?, length)?;
        self.text_at(address)
    }

    fn check(&mut self, at: u32, verb: u32, values: &[i64]) -> Result<Option<String>, Failure> {
        let status = self.check.map(|check| self.give_input(check, at, verb, values)).transpose()?;
        Ok(if let Some(Status::Refused(reason)) = status { Some(reason) } else { None })
    }

    fn apply(&mut self, at: u32, verb: u32, values: &[i64], reply: Option<&str>) -> Result<Status, Failure> {
        self.tell(self.reply, reply)?;
        self.give_input(self.apply, at, verb, values)
    }

    fn tick(&mut self) -> Result<Status, Failure> {
        self.status(self.tick, ())
    }

    fn outcome(&mut self) -> Result<String, Failure> {
        self.text(self.outcome)
    }

    fn state(&mut self) -> Result<String, Failure> {
        self.text(self.state)
    }

    fn timing(&mut self) -> Result<Option<String>, Failure> {
        self.timing.map(|timing| self.text(timing)).transpose()
    }

    fn describe(&mut self) -> Result<Option<String>, Failure> {
        self.describe.map(|describe| self.text(describe)).transpose()
    }

    fn draw(&mut self) -> Result<Option<String>, Failure> {
        self.draw.map(|draw| self.text(draw)).transpose()
    }
}
