//! What verifying a module's replay costs, beside the bare runtime on the same module and inputs.

use std::{fs, path::Path, sync::Arc, time::Instant};

use anyhow::{Context, ensure};
use rquickjs::{Function, Object};
use umpire_core::{Manifest, Replay, Ruleset, Seed, Setup, Status, Stream};
use umpire_games::bots::Skill;
use umpire_modules::Module;

use crate::figures::Figures;

const REPLAYS: u64 = 100;
/// The two sides take turns, and each keeps its best.
const ROUNDS: usize = 7;

/// A replay, already in the form that a module is called with.
struct Calls {
    key: [u8; 32],
    tick_us: Option<u32>,
    /// The time, the verb's number and the arguments.
    inputs: Vec<(u32, u32, Vec<i64>)>,
}

/// `examples` is the folder that holds the built modules.
pub(crate) fn measure(examples: &Path, figures: &mut Figures) -> anyhow::Result<()> {
    for name in ["tiles", "comets"] {
        let text = fs::read_to_string(examples.join(format!("{name}.js")))?;
        let code = text.split("\n//# sourceMappingURL=").next().unwrap_or_default();
        compare(name, text.as_bytes(), figures, |calls| bare_quickjs(code, calls))?;
    }
    let file = fs::read(examples.join("dice.wasm"))?;
    let engine = wasmi::Engine::new(wasmi::Config::default().consume_fuel(true));
    let compiled = wasmi::Module::new(&engine, &file)?;
    compare("dice", &file, figures, |calls| bare_wasmi(&compiled, calls))
}

fn compare(
    name: &str,
    file: &[u8],
    figures: &mut Figures,
    bare: impl Fn(&Calls) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let module = Module::load(file, 1)?;
    let setup = Setup::from_fields(name.parse().ok().context("no name")?, Default::default())?;
    let play = |number| {
        umpire_games::bots::play_at_random(&module, &Seed::from_number(number), &setup, Skill::Poor, 0)
    };
    let replays = (0..REPLAYS).map(play).collect::<Result<Vec<_>, _>>()?;
    let files: Vec<_> = replays.iter().map(Replay::to_compact).collect();
    let calls: Vec<_> = replays.iter().map(|replay| Calls::of(module.manifest(), replay)).collect();
    let catalogue = umpire_games::catalogue().with(Arc::new(module));

    let mut best_ms = [f64::MAX; 2];
    let each_ms = |began: Instant| began.elapsed().as_secs_f64() * 1e3 / REPLAYS as f64;
    for _ in 0..ROUNDS {
        let began = Instant::now();
        let verify = |file: &Vec<u8>| umpire_core::verify(&catalogue, &Replay::read(&catalogue, file)?);
        let verdicts = files.iter().map(verify).collect::<Result<Vec<_>, _>>()?;
        best_ms[0] = best_ms[0].min(each_ms(began));
        let began = Instant::now();
        let outcomes = calls.iter().map(&bare).collect::<Result<Vec<_>, _>>()?;
        best_ms[1] = best_ms[1].min(each_ms(began));
        for (verdict, outcome) in verdicts.iter().zip(outcomes) {
            let is_same = verdict.outcome == serde_json::from_str(&outcome)?;
            ensure!(is_same && verdict.status == Status::Verified, "{name} gave {outcome} and {verdict:?}");
        }
    }
    figures.add(&format!("{name}_ms"), best_ms[0]);
    figures.add(&format!("{name}_bare_ms"), best_ms[1]);
    Ok(())
}

impl Calls {
    fn of(manifest: &Manifest, replay: &Replay) -> Self {
        let inputs = replay.inputs.named().into_iter().filter_map(|input| {
            let (number, verb) = (0..).zip(manifest.verbs()).find(|(_, verb)| verb.name == input.verb)?;
            Some((
                input.at,
                number,
                verb.arguments.iter().map(|argument| input.arguments[&argument.name]).collect(),
            ))
        });
        Self {
            key: Stream::key(&replay.seed, "rules/random"),
            tick_us: manifest.tick_us,
            inputs: inputs.collect(),
        }
    }
}

/// A fresh runtime with no limits, and no checks on what goes in or comes out. Returns the outcome.
fn bare_quickjs(code: &str, calls: &Calls) -> anyhow::Result<String> {
    let runtime = rquickjs::Runtime::new()?;
    rquickjs::Context::full(&runtime)?.with(|js| {
        let (module, _) = rquickjs::Module::declare(js, "bare", code)?.eval()?;
        let key: Vec<u32> = calls.key.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let game: Object = module.get::<_, Function>("default")?.call((key,))?;
        let [init, apply, tick, outcome] =
            ["init", "apply", "tick", "outcome"].map(|name| game.get::<_, Function>(name));
        let (apply, tick) = (apply?, tick?);
        let mut is_over: bool = init?.call(("{}",))?;
        let mut ticks = 0;
        for (at, verb, values) in &calls.inputs {
            while calls.tick_us.is_some_and(|tick_us| ticks < 1_000 * at / tick_us) {
                tick.call::<_, bool>(())?;
                ticks += 1;
            }
            is_over = apply.call((*at, *verb, values.clone()))?;
        }
        while calls.tick_us.is_some() && !is_over {
            is_over = tick.call(())?;
        }
        Ok(outcome?.call(())?)
    })
}

/// The same for a WebAssembly game without ticks.
fn bare_wasmi(module: &wasmi::Module, calls: &Calls) -> anyhow::Result<String> {
    let mut store = wasmi::Store::new(module.engine(), ());
    store.set_fuel(u64::MAX)?;
    let instance = wasmi::Instance::new(&mut store, module, &[])?;
    let memory = instance.get_memory(&store, "memory").context("no memory")?;
    let buffer = instance.get_typed_func::<u32, u32>(&store, "umpire_buffer")?;
    let apply = instance.get_typed_func::<(u32, u32), u32>(&store, "umpire_apply")?;
    let fill = |store: &mut wasmi::Store<()>, bytes: &[u8]| {
        let address = buffer.call(&mut *store, bytes.len() as u32)?;
        anyhow::Ok(memory.write(store, address as usize, bytes)?)
    };
    fill(&mut store, &[&calls.key[..], b"{}"].concat())?;
    instance.get_typed_func::<u32, u32>(&store, "umpire_init")?.call(&mut store, 34)?;
    for (at, verb, values) in &calls.inputs {
        fill(&mut store, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
        apply.call(&mut store, (*at, *verb))?;
    }
    let address = instance.get_typed_func::<(), u32>(&store, "umpire_outcome")?.call(&mut store, ())?;
    let (length, text) = memory.data(&store)[address as usize..].split_first_chunk().context("no outcome")?;
    Ok(str::from_utf8(&text[..u32::from_le_bytes(*length) as usize])?.to_owned())
}
