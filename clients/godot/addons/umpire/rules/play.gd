class_name UmpirePlay
extends RefCounted
## Drives one instance of the rules. The client and the runner both use it, so that they agree.

const LAST_TICK: int = 360_000

var rules: UmpireRules
var manifest: UmpireManifest
var ticks: int = 0
var is_over: bool = false
## What init charged for, and whether it looked at the player.
var started: Dictionary
var last_input: Dictionary

var _random: UmpireRandom
var _faults: UmpireFaults


func _init(
	fresh: UmpireRules, declared: UmpireManifest, key: PackedInt64Array, faults: UmpireFaults
) -> void:
	rules = fresh
	manifest = declared
	_faults = faults
	_random = UmpireRandom.new(key)
	_random.is_locked = true
	rules.random = _random


## Returns the reason if the rules refuse the setup.
func init(setup: Dictionary, given: Dictionary) -> String:
	var start: UmpireStart = UmpireStart.new(manifest, setup, given)
	_random.is_locked = false
	var refusal: String = rules.init(start)
	_random.is_locked = true
	started = start.close()
	is_over = refusal.is_empty() and rules.is_over()
	return refusal


func tick_until(count: int) -> void:
	while ticks < count and not is_over:
		_random.is_locked = false
		rules.tick()
		_random.is_locked = true
		is_over = rules.is_over()
		if _faults.first:
			return
		ticks += 1
		is_over = is_over or ticks == LAST_TICK


## A player may always quit.
func check(input: Dictionary) -> String:
	return "" if input.do == "quit" else rules.check(input)


func apply(input: Dictionary) -> void:
	var quits: bool = input.do == "quit"
	if not quits or manifest.inputs.has("quit"):
		last_input = input
		_random.is_locked = false
		rules.apply(input)
		_random.is_locked = true
	is_over = quits or rules.is_over()
