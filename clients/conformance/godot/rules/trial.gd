extends UmpireRules
## The conformance game. It uses every part of the rules, and is written the same in each language.

const LAST_TICK: int = 240

var _steps: Array[int] = [1, 2, 3]
var _roll_times: Array[int] = []
var _score: int
var _day: int
var _last: int = 0
var _mix: int = 0
var _ticks: int = 0
var _last_verb: String = ""
var _is_fragile: bool
var _prize: int


func define() -> Dictionary:
	var inputs: Dictionary = {
		"roll": {"sides": [1, 2_147_483_647]},
		"flip": {"permille": [0, 1000]},
		"add": {"amount": [-5, 5], "times": [1, 3]},
		"open": {"door": [1, 3]},
		"boost": {},
		"crash": {},
		"bank": {},
		"quit": {},
	}
	return {
		"name": "trial",
		"inputs": inputs,
		"tick_us": 16_666,
		"save": {"plays": 0},
		"reads": ["keys"],
		"online": ["boost"],
		"dealer": ["open"],
	}


func init(start: UmpireStart) -> String:
	print("What rules print must not reach the service.")
	if start.setup.get("level") is int and start.setup.level > start.save.plays + 1:
		return "that level is locked"
	if is_same(start.setup.get("booster"), true):
		start.charge("booster")
	_score = start.level + start.assets["keys"]
	_day = start.day
	_is_fragile = is_same(start.setup.get("fragile"), true)
	return ""


func check(input: Dictionary) -> String:
	var is_too_low: bool = input.do == "add" and _score + input.amount * input.times < 0
	return "that is below zero" if is_too_low else ""


func apply(input: Dictionary) -> void:
	var at: int = input.at
	match input.do:
		"roll":
			var sides: int = input.sides
			_last = random.below(sides)
			_roll_times.append(at)
		"flip":
			var permille: int = input.permille
			_score += 10 if random.chance(permille / 10.0) else 0
		"add":
			_score += input.amount * input.times
		"open":
			_score += input.reply.bonus + (100 if input.reply.won else 0)
		"boost":
			_score += 50
		"crash" when _is_fragile:
			_score += _past_the_end()
	_last_verb = input.do
	_stir(_last + at)


func tick() -> void:
	var step: int = random.pick(_steps)
	_stir(step)
	_ticks += 1


func is_over() -> bool:
	return _last_verb == "bank" or _ticks == LAST_TICK


func outcome() -> Dictionary:
	var left: bool = _last_verb == "quit"
	return {"score": _score, "day": _day, "last": _last, "mix": _mix, "ticks": _ticks, "left": left}


func timing() -> Dictionary:
	return {"window_ms": 5000, "errors_ms": _roll_times} if _roll_times else {}


func describe(input: Dictionary) -> String:
	return "%s made it %d" % [input.do, _score]


func draw() -> String:
	return "<svg>%d</svg>" % _score


func init_dealer(_setup: Dictionary) -> void:
	_prize = 1 + random.below(3)


func deal(input: Dictionary) -> Variant:
	return {"won": input.door == _prize, "bonus": random.below(10)}


func settle(save: Dictionary, ending: Dictionary) -> Dictionary:
	save.plays += 1 if ending.rewarded else 0
	return {"plays": save.plays, "luck": ending.outcome.score + random.below(1000)}


## Godot logs the error, returns 0 from here, and lets the caller go on.
func _past_the_end() -> int:
	return _steps[_steps.size()]


func _stir(drawn: int) -> void:
	_mix = (_mix * 31 + drawn) % 1_000_003
