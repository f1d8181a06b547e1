class_name UmpireGame
extends RefCounted
## A session in play. It gives inputs to the rules, and logs them.

const Connection := preload("connection.gd")
const Outbox := preload("outbox.gd")
const Store := preload("store.gd")
## A log with this much JSON is still within all of the service's limits.
const MAX_LOG_CHARACTERS: int = 850_000

var session: String
## The service's answer to the start, with its "setup", "cost" and "expires_at".
var started: Dictionary
## The error that ended the game, or "". Submit it all the same, so that staff see the fault.
var fault: String = ""
## Whether an online input is on its way. Until then, no tick is played and no input taken.
var is_waiting: bool = false

var _connection: Connection
var _store: Store
var _faults: UmpireFaults
var _manifest: UmpireManifest
var _play: UmpirePlay
var _log: Array[Dictionary] = []
var _log_characters: int = 0
var _seconds: float = 0.0
var _clock_at_zero: int = Time.get_ticks_msec()
var _is_finished: bool = false


func _init(
	rules: UmpireRules,
	answer: Dictionary,
	connection: Connection,
	store: Store,
	faults: UmpireFaults
) -> void:
	session = answer.session
	started = answer
	_connection = connection
	_store = store
	_faults = faults
	_manifest = UmpireManifest.new(rules)
	var bytes: PackedByteArray = str(answer.key).hex_decode()
	var key: PackedInt64Array = range(0, 32, 4).map(bytes.decode_u32)
	_play = UmpirePlay.new(rules, _manifest, key, faults)
	# The rules may change what they are given.
	var given: Dictionary = answer.duplicate(true)
	var refusal: Variant = _guard(_play.init.bind(given.setup, given))
	if refusal:
		fault = "these rules refuse a start that the service took: %s" % refusal


## Whether it takes no more inputs, because it has ended, its rules have failed or its log is full.
func is_over() -> bool:
	return _play.is_over or fault or _is_finished or _log_characters >= MAX_LOG_CHARACTERS


## Lets time pass in a game with ticks. Call it every frame, unless the game is paused.
func advance(delta: float) -> void:
	if not is_over() and not is_waiting and delta > 0.0:
		_seconds += delta
		_tick_until(_now())


## Plays and logs an input. Returns "", or the reason why it was refused and changed nothing.
func input(verb: String, arguments: Dictionary = {}) -> String:
	if verb in _manifest.online:
		return '"%s" is an online input: await ask()' % verb
	var logged: Dictionary = _as_logged(verb, arguments)
	var refusal: String = _refusal_of(logged)
	if refusal.is_empty():
		_store.append_to_log(session, _record(logged))
		_apply(logged, null)
	return refusal


## Plays an online input, once the service has stored it, charged for it and replied. It waits for
## the network without limit. After an error, such as "insufficient_funds", the game is as it was.
func ask(verb: String, arguments: Dictionary = {}) -> UmpireResult:
	var logged: Dictionary = _as_logged(verb, arguments)
	var is_online: bool = verb in _manifest.online
	var refusal: String = _refusal_of(logged) if is_online else input(verb, arguments)
	if refusal:
		return UmpireResult.failure("invalid_input", refusal)
	return await _commit(logged) if is_online else UmpireResult.new()


## For the client. Plays the stored log again, or the service's if another device has gone further.
func restore() -> void:
	var committed: Array = started.get("inputs", [])
	var replies: Array = started.get("replies", [])
	replies = replies.duplicate(true)
	var saved: Array = _store.read_log(session)
	for logged: Dictionary in saved if Outbox.extends_log(saved, committed) else committed:
		var at: int = logged.at
		var is_online: bool = logged.do in _manifest.online
		_seconds = at / 1000.0
		_tick_until(at)
		if is_online and _log.size() >= committed.size():
			# If the service refuses the input, the game goes on from before it.
			await _commit(logged)
			break
		_record(logged)
		_apply(logged, replies.pop_front() if is_online else null)
	_clock_at_zero = Time.get_ticks_msec() - roundi(1000.0 * _seconds)
	_store.write_log(session, _log)


## For the client. Ends the game, and gives its submission.
func finish() -> Dictionary:
	# Without a quit, the service would play the ticks on to the end.
	if _manifest.tick_us and not _play.is_over and (_log.is_empty() or _log[-1].do != "quit"):
		var quit: Dictionary = _as_logged("quit", {})
		_record(quit)
		_apply(quit, null)
	_is_finished = true
	var replay: Dictionary = {"ticket": started.ticket, "inputs": _log}
	replay["online"] = not _manifest.online.is_empty()
	var score: Variant = _guard(func() -> Variant: return _play.rules.outcome().score)
	# If only this device has the fault, a claim would get a sound play rejected.
	if fault.is_empty():
		replay["claim"] = {"score": score}
	return replay


func _now() -> int:
	return (
		roundi(1000.0 * _seconds) if _manifest.tick_us else Time.get_ticks_msec() - _clock_at_zero
	)


## Has only the arguments that the rules declare, because the service gives them no others.
func _as_logged(verb: String, arguments: Dictionary) -> Dictionary:
	var logged: Dictionary = {"at": _now(), "do": verb}
	for argument: String in _manifest.inputs.get(verb, {}):
		logged[argument] = arguments.get(argument)
	return logged


func _refusal_of(logged: Dictionary) -> String:
	if is_over():
		return "the game is over"
	if is_waiting:
		return "an online input has no answer yet"
	var mistake: String = _manifest.mistake_in(logged)
	if mistake:
		return mistake
	var refusal: Variant = _guard(_play.check.bind(logged.duplicate()))
	return fault if fault else str(refusal)


func _commit(logged: Dictionary) -> UmpireResult:
	var inputs: Array[Dictionary] = _log.duplicate()
	inputs.append(logged)
	# After a crash, the service may have this input, so the device must know to ask again.
	_store.write_log(session, inputs)
	is_waiting = true
	var path: String = Connection.session_path(session) + "/moves"
	var result: UmpireResult = await _connection.send(path, {"inputs": inputs}, Connection.FOREVER)
	is_waiting = false
	if result.error:
		_store.write_log(session, _log)
	else:
		_record(logged)
		_apply(logged, result.data.get("reply"))
	return result


func _record(logged: Dictionary) -> String:
	var text: String = UmpireJson.write(logged)
	_log.append(logged)
	_log_characters += text.length() + 1
	return text


func _apply(logged: Dictionary, reply: Variant) -> void:
	var answered: Dictionary = logged.duplicate()
	if logged.do in _manifest.dealer:
		answered["reply"] = reply
	_guard(_play.apply.bind(answered))


func _tick_until(at: int) -> void:
	if _manifest.tick_us:
		@warning_ignore("integer_division")
		_guard(_play.tick_until.bind(at * 1000 / _manifest.tick_us))


## Calls the rules, unless they have failed, and notes whether they do now.
func _guard(call_rules: Callable) -> Variant:
	if fault:
		return null
	_faults.first = ""
	var returned: Variant = call_rules.call()
	fault = _faults.first
	return returned
