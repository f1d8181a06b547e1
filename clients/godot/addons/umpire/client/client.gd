class_name UmpireClient
extends Node
## One player's line to the service.
##
## Add it to the scene tree, where it should outlast any one scene. It then sends whatever an
## earlier run left in the outbox. Await each call.

## Emitted for each receipt, those of an earlier run's replays too.
signal settled(receipt: Dictionary)
## Emitted once an earlier run's replays have all been answered.
signal recovered

const Connection := preload("connection.gd")
const Outbox := preload("outbox.gd")
const Store := preload("store.gd")

## Your game's build, which the ledger records with each session.
var build: String = ""

var _connection: Connection
var _store: Store
var _outbox: Outbox
var _faults: UmpireFaults = UmpireFaults.new()


## [param player_id] is the account that the token names. [param fetch_token] is awaited before the
## first request, and again when the service refuses the token.
func _init(
	url: String, player_id: String, fetch_token: Callable, folder: String = "user://umpire"
) -> void:
	_connection = Connection.new(url, fetch_token)
	_store = Store.new(folder, player_id)
	_outbox = Outbox.new(_connection, _store)
	_outbox.settled.connect(settled.emit)
	add_child(_connection)
	add_child(_outbox)


func _enter_tree() -> void:
	OS.add_logger(_faults)


func _ready() -> void:
	# Whoever added the client gets the rest of the frame to connect its signals.
	await get_tree().process_frame
	await _outbox.flush()
	recovered.emit()


func _exit_tree() -> void:
	OS.remove_logger(_faults)


## Pays for a session, and deals its [member UmpireResult.game] on a new instance of the rules.
## [param version] is the number that they were published as, and by default the newest.
## [param challenge] names a board. A failed start may have been charged, and is then unfinished.
func start(
	rules: UmpireRules, setup: Dictionary = {}, version: int = 0, challenge: String = ""
) -> UmpireResult:
	if rules.random:
		return _already_played()
	var request: Dictionary = {
		"request_id": Crypto.new().generate_random_bytes(16).hex_encode(),
		"game": rules.define().name,
		"setup": setup,
		"rules": version,
	}
	if challenge:
		request["board"] = challenge
	if build:
		request["client"] = build
	return _deal(rules, await _connection.send("/v1/sessions", request))


## Brings an unfinished session back on a new instance of its rules, as it was after its last input.
## Give the [param version] as for a start, so that a session of other rules is refused.
func resume(rules: UmpireRules, session: String, version: int = 0) -> UmpireResult:
	if rules.random:
		return _already_played()
	var result: UmpireResult = await _connection.send(Connection.session_path(session))
	if result.error:
		return result
	var status: String = "in the outbox" if session in _store.outbox() else result.data.status
	if status != "open":
		return UmpireResult.failure("conflict", "session %s is %s" % [session, status])
	if result.data.game != rules.define().name or version not in [0, result.data.rules]:
		var parts: Array = [session, result.data.game, result.data.rules]
		return UmpireResult.failure("unsupported_rules", "session %s is of %s, version %d" % parts)
	result = _deal(rules, result)
	if result.game:
		await result.game.restore()
	return result


## Ends a game, stores its replay, and sends it until there is a receipt.
func submit(game: UmpireGame) -> UmpireResult:
	if game.is_waiting:
		return UmpireResult.failure("invalid_input", "an online input has no answer yet")
	return await _outbox.add(game.session, game.finish())


## The sessions that can be resumed, as "items", each with its "session", "game" and "rules".
## It also deletes the stored logs of sessions that have expired, or were settled elsewhere.
func unfinished() -> UmpireResult:
	# Listed first, so that a game which starts meanwhile keeps its log.
	var logged: Array[String] = _store.logs()
	var result: UmpireResult = await player()
	if result.error:
		return result
	for session: String in logged:
		if session not in result.data.open_sessions:
			_store.remove_log(session)
	var items: Array[Dictionary] = []
	for session: String in result.data.open_sessions:
		if session not in _store.outbox():
			var standing: UmpireResult = await _connection.send(Connection.session_path(session))
			if standing.error:
				return standing
			items.append(standing.data)
	result.data = {"items": items}
	return result


## The wallet, and each game's save, cost and prices.
func player() -> UmpireResult:
	return await _connection.send("/v1/me")


## The boards, as "items", with their periods, prizes and attempts left.
func boards() -> UmpireResult:
	return await _connection.send("/v1/boards")


## A page of a board. The query may have period, split, around, limit, cursor and a list of players.
func board(board_name: String, query: Dictionary = {}) -> UmpireResult:
	var pairs: PackedStringArray = []
	for key: String in query:
		var values: Array = [query[key]]
		if typeof(query[key]) >= TYPE_ARRAY:
			values = query[key]
			# The service splits a lone value at its commas, and skips empty ones.
			values = values + ["", ""]
		for value: Variant in values:
			if value != null:
				pairs.append("%s=%s" % [key, str(value).uri_encode()])
	return await _connection.send("/v1/boards/%s?%s" % [board_name.uri_encode(), "&".join(pairs)])


func _deal(rules: UmpireRules, result: UmpireResult) -> UmpireResult:
	if result.error:
		return result
	result.game = UmpireGame.new(rules, result.data, _connection, _store, _faults)
	return UmpireResult.failure("rules_fault", result.game.fault) if result.game.fault else result


func _already_played() -> UmpireResult:
	return UmpireResult.failure("bad_client", "each play needs a new instance of the rules")
