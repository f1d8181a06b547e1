//! JavaScript modules, in QuickJS.

use rquickjs::{
    CaughtError, Coerced, Context, Ctx, FromJs, Function, Module, Object, Persistent, Runtime, Undefined,
    Value,
    context::{
        EvalOptions,
        intrinsic::{Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays},
    },
    function::{IntoArgs, This},
};

use super::instance::{Failure, Instance, Program, Status};
use crate::{fault::OUT_OF_STACK, protocol, source::FILE_NAME};

/// Given any more, rquickjs turns the check off, and a runaway recursion would crash the runner.
pub(super) const STACK_BYTES: usize = 16 << 20;

/// All but those that tell the time or show the garbage collector.
type Intrinsics = (Eval, RegExpCompiler, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);
type Method = Persistent<Function<'static>>;

/// A module that is compiled once, and whose instances share a realm.
pub(super) struct Script {
    /// Before the context, because it must be dropped first.
    evaluate: Method,
    context: Context,
}

/// A module's own text. Each instance has a new realm.
pub(super) struct IsolatedModule(pub(super) String);

struct Methods {
    manifest: Method,
    init: Method,
    check: Option<Method>,
    apply: Method,
    tick: Method,
    outcome: Method,
    state: Method,
    timing: Option<Method>,
    describe: Option<Method>,
    draw: Option<Method>,
    started: Option<Method>,
    deal: Option<Method>,
    settle: Option<Method>,
}

struct ScriptInstance {
    /// Before the context, because they must be dropped first.
    methods: Methods,
    context: Context,
}

fn new_context() -> Result<Context, Failure> {
    let cannot_start = |error| format!("QuickJS can't start: {error}");
    let runtime = Runtime::new().map_err(cannot_start)?;
    runtime.set_max_stack_size(STACK_BYTES);
    Ok(Context::custom::<Intrinsics>(&runtime).map_err(cannot_start)?)
}

fn within<T>(context: &Context, act: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<T>) -> Result<T, Failure> {
    context.with(|js| act(&js).map_err(|error| describe(&js, error)))
}

impl Script {
    pub(super) fn new(script: &str) -> Result<Self, Failure> {
        let context = new_context()?;
        let mut options = EvalOptions::default();
        options.strict = false;
        options.filename = Some(FILE_NAME.to_owned());
        let evaluate = within(&context, |js| {
            Ok(Persistent::save(js, js.eval_with_options::<Function, _>(script, options)?))
        })?;
        Ok(Self { evaluate, context })
    }
}

impl Program for Script {
    fn instantiate(&self, key: [u32; 8]) -> Result<Box<dyn Instance>, Failure> {
        let methods =
            within(&self.context, |js| make(js, self.evaluate.clone().restore(js)?.call(())?, key))?;
        Ok(Box::new(ScriptInstance { methods, context: self.context.clone() }))
    }
}

impl Program for IsolatedModule {
    fn instantiate(&self, key: [u32; 8]) -> Result<Box<dyn Instance>, Failure> {
        let context = new_context()?;
        let methods = within(&context, |js| {
            // QuickJS seeds this from the clock. A built module has its own.
            js.globals().get::<_, Object>("Math")?.set("random", Undefined)?;
            js.globals().remove("Promise")?;
            let (module, evaluated) = Module::declare(js.clone(), FILE_NAME, self.0.as_str())?.eval()?;
            evaluated.finish::<()>()?;
            make(js, module.get("default")?, key)
        })?;
        Ok(Box::new(ScriptInstance { methods, context }))
    }
}

fn make<'js>(js: &Ctx<'js>, default_export: Function<'js>, key: [u32; 8]) -> rquickjs::Result<Methods> {
    let instance: Object = default_export.call((key.to_vec(),))?;
    let method = |name: &str| {
        let function: Function = instance.get(name)?;
        let bind: Function = function.get("bind")?;
        let bound: Function = bind.call((This(function), instance.clone()))?;
        rquickjs::Result::Ok(Persistent::save(js, bound))
    };
    let optional = |name| instance.get::<_, Value>(name)?.is_function().then(|| method(name)).transpose();
    Ok(Methods {
        manifest: method("manifest")?,
        init: method("init")?,
        check: optional("check")?,
        apply: method("apply")?,
        tick: method("tick")?,
        outcome: method("outcome")?,
        state: method("state")?,
        timing: optional("timing")?,
        describe: optional("describe")?,
        draw: optional("draw")?,
        started: optional("started")?,
        deal: optional("deal")?,
        settle: optional("settle")?,
    })
}

fn describe(js: &Ctx<'_>, error: rquickjs::Error) -> Failure {
    let as_text = |value| Coerced::<String>::from_js(js, value).map(|text| text.0).unwrap_or_default();
    let (thrown, stack) = match CaughtError::from_error(js, error) {
        CaughtError::Exception(error) => (as_text(error.clone().into_value()), error.stack()),
        CaughtError::Value(value) => (as_text(value), None),
        CaughtError::Error(error) => {
            return format!("the module doesn't have the interface that Umpire calls: {error}").into();
        }
    };
    let words = match thrown.as_str() {
        "RangeError: Maximum call stack size exceeded" => OUT_OF_STACK.to_owned(),
        thrown => format!("the rules threw {thrown}"),
    };
    Failure { words, stack }
}

impl<'js> FromJs<'js> for Status {
    fn from_js(js: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        match value.as_bool() {
            Some(true) => Ok(Self::Over),
            Some(false) => Ok(Self::GoesOn),
            None => String::from_js(js, value).map(Self::Refused),
        }
    }
}

impl ScriptInstance {
    fn call<T: for<'js> FromJs<'js>>(
        &self,
        method: &Method,
        arguments: impl for<'js> IntoArgs<'js>,
    ) -> Result<T, Failure> {
        within(&self.context, |js| method.clone().restore(js)?.call(arguments))
    }
}

impl Instance for ScriptInstance {
    fn manifest(&mut self) -> Result<String, Failure> {
        self.call(&self.methods.manifest, ())
    }

    fn init(&mut self, setup: &str, given: Option<&str>) -> Result<Status, Failure> {
        self.call(&self.methods.init, (setup, given))
    }

    fn started(&mut self) -> Result<Option<String>, Failure> {
        self.methods.started.as_ref().map(|started| self.call(started, ())).transpose()
    }

    fn answer(&mut self, function: protocol::Function, request: &str) -> Result<String, Failure> {
        let method = match function {
            protocol::Function::Deal => self.methods.deal.as_ref().ok_or("the module has no `deal`"),
            protocol::Function::Settle => self.methods.settle.as_ref().ok_or("the module has no `settle`"),
        };
        self.call(method?, (request,))
    }

    fn check(&mut self, at: u32, verb: u32, values: &[i64]) -> Result<Option<String>, Failure> {
        self.methods.check.as_ref().map_or(Ok(None), |check| self.call(check, (at, verb, values.to_vec())))
    }

    fn apply(&mut self, at: u32, verb: u32, values: &[i64], reply: Option<&str>) -> Result<Status, Failure> {
        self.call(&self.methods.apply, (at, verb, values.to_vec(), reply))
    }

    fn tick(&mut self) -> Result<Status, Failure> {
        self.call(&self.methods.tick, ())
    }

    fn outcome(&mut self) -> Result<String, Failure> {
        self.call(&self.methods.outcome, ())
    }

    fn state(&mut self) -> Result<String, Failure> {
        self.call(&self.methods.state, ())
    }

    fn timing(&mut self) -> Result<Option<String>, Failure> {
        self.methods.timing.as_ref().map(|timing| self.call(timing, ())).transpose()
    }

    fn describe(&mut self) -> Result<Option<String>, Failure> {
        self.methods.describe.as_ref().map(|describe| self.call(describe, ())).transpose()
    }

    fn draw(&mut self) -> Result<Option<String>, Failure> {
        self.methods.draw.as_ref().map(|draw| self.call(draw, ())).transpose()
    }
}
