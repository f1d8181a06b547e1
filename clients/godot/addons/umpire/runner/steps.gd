extends RefCounted
## Carries out the steps of the runner protocol. It decides nothing: the service judges the answer.

var _build: String
var _faults: UmpireFaults
var _scripts: Dictionary[String, GDScript] = {}
var _manifests: Dictionary[String, UmpireManifest] = {}
var _play: UmpirePlay
## The current game's verbs, and the names of their arguments, by number.
var _verbs: Array
var _arguments: Array[PackedStringArray]
## The dealer's, to the next input.
var _reply: String
var _inputs: int
var _refusal: String
var _texts: PackedStringArray


func _init(paths: PackedStringArray, build: String, faults: UmpireFaults) -> void:
	_build = build
	_faults = faults
	for path: String in paths:
		var script: GDScript = load(path)
		var rules: UmpireRules = script.new()
		var manifest: UmpireManifest = UmpireManifest.new(rules)
		_scripts[manifest.name] = script
		_manifests[manifest.name] = manifest


func answer(line: String) -> String:
	_faults.first = ""
	_inputs = 0
	_refusal = ""
	_texts = []
	var finished: int = _carry_out_all(line)
	var fields: Dictionary = {
		"steps": finished,
		"inputs": _inputs,
		"ticks": _play.ticks if _play else 0,
		"over": _play != null and _play.is_over,
		"texts": _texts,
	}
	if _faults.first:
		fields["fault"] = _faults.first
	elif _refusal:
		fields["refusal"] = _refusal
	return UmpireJson.write(fields)


## Returns how many steps were finished.
func _carry_out_all(line: String) -> int:
	var finished: int = 0
	# Each number becomes an int where it is used, which is faster than looking for them all.
	var steps: Array = JSON.parse_string(line)
	for step: Variant in steps:
		if step is String:
			var step_name: String = step
			_add(_text(step_name))
		else:
			var fields: Dictionary = step
			if not _carry_out(fields):
				break
		if _faults.first:
			break
		finished += 1
	return finished


func _add(text: String) -> void:
	if not _faults.first:
		_texts.append(text)


func _text(step: String) -> String:
	var text: String = ""
	match step:
		"announce":
			text = UmpireJson.write({"games": _scripts.keys(), "build": _build})
		"manifest":
			text = _play.manifest.to_json()
		"started":
			text = UmpireJson.write(_play.started)
		"outcome":
			text = UmpireJson.write(_play.rules.outcome())
		"state":
			text = _play.rules.state()
		"timing":
			var timing: Dictionary = _play.rules.timing()
			text = UmpireJson.write(timing) if timing else "null"
		"describe":
			text = _play.rules.describe(_play.last_input) if _play.last_input else ""
		"draw":
			text = _play.rules.draw()
		_:
			push_error('this runner has no step "%s"' % step)
	return text


## Returns whether the step was carried out in full.
func _carry_out(step: Dictionary) -> bool:
	if step.has("play"):
		var numbers: PackedInt64Array = step.play
		return _play_all(numbers)
	if step.has("check"):
		var numbers: PackedInt64Array = [step.check[0], step.check[1], 0] + step.check[2]
		return _accepts(_input_at(numbers, 0))
	if step.has("create"):
		var game: String = step.create[0]
		var key: PackedInt64Array = step.create[1]
		_create(game, key)
	elif step.has("init"):
		var setup: String = step.init[0]
		var given: String = step.init[1] if step.init[1] else "{}"
		_refusal = _play.init(UmpireJson.parse_object(setup), UmpireJson.parse_object(given))
	elif step.has("tick"):
		var count: int = step.tick
		_play.tick_until(count)
	elif step.has("reply"):
		_reply = step.reply
	elif step.has("call"):
		var parts: Array = step["call"]
		_add(_call(parts))
	else:
		push_error("this runner has no step %s" % [step.keys()])
	return _refusal.is_empty()


func _create(game: String, key: PackedInt64Array) -> void:
	_play = null
	_reply = ""
	var rules: UmpireRules = _scripts[game].new()
	_play = UmpirePlay.new(rules, _manifests[game], key, _faults)
	_verbs = _play.manifest.inputs.keys()
	_arguments = []
	for ranges: Dictionary in _play.manifest.inputs.values():
		_arguments.append(PackedStringArray(ranges.keys()))


func _play_all(numbers: PackedInt64Array) -> bool:
	var next: int = 0
	while next < numbers.size():
		if numbers[next] > _play.ticks:
			_play.tick_until(numbers[next])
		var input: Dictionary = _input_at(numbers, next + 1)
		if _faults.first or not _accepts(input):
			return false
		if _reply:
			input["reply"] = UmpireJson.parse(_reply)
			_reply = ""
		_play.apply(input)
		if _faults.first:
			return false
		_inputs += 1
		next += 4 + numbers[next + 3]
	return true


## Reads a time and a verb, and after one more number, the verb's values.
func _input_at(numbers: PackedInt64Array, first: int) -> Dictionary:
	var verb: int = numbers[first + 1]
	var input: Dictionary = {"at": numbers[first], "do": _verbs[verb]}
	var next: int = first + 3
	for argument: String in _arguments[verb]:
		input[argument] = numbers[next]
		next += 1
	return input


func _accepts(input: Dictionary) -> bool:
	if _play.is_over:
		return false
	_refusal = _play.check(input)
	return not (_refusal or _faults.first)


func _call(parts: Array) -> String:
	var rules: UmpireRules = _scripts[parts[0]].new()
	var key: PackedInt64Array = parts[1]
	var text: String = parts[3]
	var request: Dictionary = UmpireJson.parse_object(text)
	rules.random = UmpireRandom.new(key)
	if parts[2] == "settle":
		var save: Dictionary = request.save
		var facts: Dictionary = rules.settle(save, request)
		return UmpireJson.write({"save": save, "facts": facts})
	var setup: Dictionary = request.setup
	var from: int = request.from
	var replies: PackedStringArray = []
	rules.init_dealer(setup)
	for input: Dictionary in request.inputs:
		# A reply may be part of the secret, which a later input can change, so it is written at once.
		replies.append(UmpireJson.write(rules.deal(input)))
	return "[%s]" % ",".join(replies.slice(from))
