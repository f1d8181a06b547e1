extends Node
## Finished replays, kept until each has its receipt. The service pays once, however often it comes.

signal settled(receipt: Dictionary)
signal flushed_one

const Connection := preload("connection.gd")
const Store := preload("store.gd")
## No later try could succeed. A "bad_ticket" is kept, as it may be for another service.
const HOPELESS: Array[String] = ["conflict", "malformed", "too_large"]

var _connection: Connection
var _store: Store
var _flushing: int = 0


func _init(connection: Connection, store: Store) -> void:
	_connection = connection
	_store = store


## Whether a log begins with the inputs that the service has committed.
static func extends_log(inputs: Array, committed: Array) -> bool:
	return inputs.slice(0, committed.size()) == committed


func add(session: String, replay: Dictionary) -> UmpireResult:
	_store.write_replay(session, replay)
	return await _deliver(session, replay)


## Sends what an earlier run left. A refusal is a warning, and doesn't stop the others.
## They go at once, so that one which has to wait keeps no other past its ticket's end.
func flush() -> void:
	for session: String in _store.outbox():
		var replay: Dictionary = _store.read_replay(session)
		if replay.is_empty():
			# Godot can't sync a file, so a power cut may empty one. The log can still be resumed.
			push_warning("Umpire's stored replay of session %s is damaged" % session)
			_store.remove_replay(session)
			continue
		_flush_one.call(session, replay)
	while _flushing > 0:
		await flushed_one


func _flush_one(session: String, replay: Dictionary) -> void:
	_flushing += 1
	var result: UmpireResult = await _deliver(session, replay)
	if result.error:
		push_warning("Umpire refused the replay of session %s: %s" % [session, result.detail])
	_flushing -= 1
	flushed_one.emit()


func _deliver(session: String, replay: Dictionary) -> UmpireResult:
	var attempt: Callable = _post.bind(session, replay)
	var result: UmpireResult = await _connection.retry(Connection.FOREVER, attempt)
	if result.error.is_empty() or result.error in HOPELESS:
		_store.remove(session)
	if result.error.is_empty():
		settled.emit(result.data)
	return result


func _post(session: String, replay: Dictionary) -> UmpireResult:
	if replay.get("online"):
		var standing: UmpireResult = await _connection.send_once(Connection.session_path(session))
		# A cluster queues a replay while its shard is down, so that is no reason to wait.
		if standing.may_pass() and standing.error != "unavailable":
			return standing
		var inputs: Array = replay.inputs
		var committed: Array = standing.data.get("inputs", [])
		# Sent, such a log would be rejected for good.
		if not extends_log(inputs, committed):
			var cause: String = "session %s went on elsewhere with other inputs: resume it"
			return UmpireResult.failure("conflict", cause % session)
	var result: UmpireResult = await _connection.send_once("/v1/replays", replay)
	if result.error.is_empty() and result.data.get("session") != session:
		return UmpireResult.failure("unreachable", "the answer to a replay is not its receipt")
	return result
