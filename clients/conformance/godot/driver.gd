extends SceneTree
## Carries out the commands of harness/commands.ts with the Godot client.

const GAMES: Dictionary[String, GDScript] = {
	"trial": preload("rules/trial.gd"),
	"flood": preload("res://rules/flood.gd"),
}

var _client: UmpireClient
var _rules: UmpireRules
var _game: UmpireGame


func _initialize() -> void:
	await process_frame
	var line: String = OS.read_string_from_stdin(1 << 16)
	while line:
		Engine.print_to_stdout = false
		var command: Dictionary = UmpireJson.parse_object(line)
		var result: UmpireResult = await call("_" + str(command.do), command)
		Engine.print_to_stdout = true
		var failure: Dictionary = {"error": result.error, "detail": result.detail}
		print(UmpireJson.write(failure if result.error else result.data))
		line = OS.read_string_from_stdin(1 << 16)
	quit()


func _open(command: Dictionary) -> UmpireResult:
	var tokens: Array = command.tokens
	var next_token: Callable = func() -> String: return tokens.pop_front()
	var result: UmpireResult = UmpireResult.new()
	var receipts: Array[Dictionary] = []
	_client = UmpireClient.new(
		str(command.url), str(command.player), next_token, str(command.folder)
	)
	root.add_child(_client)
	_client.settled.connect(func(receipt: Dictionary) -> void: receipts.append(receipt))
	await _client.recovered
	result.data = {"items": receipts}
	return result


func _start(command: Dictionary) -> UmpireResult:
	var setup: Dictionary = command.get("setup", {})
	var version: int = command.get("version", 0)
	_rules = GAMES[command.game].new()
	return _began(await _client.start(_rules, setup, version, str(command.get("board", ""))))


func _resume(command: Dictionary) -> UmpireResult:
	var version: int = command.get("version", 0)
	_rules = GAMES[command.game].new()
	return _began(await _client.resume(_rules, str(command.session), version))


func _input(command: Dictionary) -> UmpireResult:
	var values: Dictionary = command["values"]
	return _standing(_game.input(str(command.verb), values))


func _ask(command: Dictionary) -> UmpireResult:
	var values: Dictionary = command["values"]
	var result: UmpireResult = await _game.ask(str(command.verb), values)
	return _standing(result.detail) if result.error in ["", "invalid_input"] else result


func _advance(command: Dictionary) -> UmpireResult:
	var ms: int = command.ms
	_game.advance(ms / 1000.0)
	return _standing("")


func _submit(_command: Dictionary) -> UmpireResult:
	return await _client.submit(_game)


func _unfinished(_command: Dictionary) -> UmpireResult:
	return await _client.unfinished()


func _player(_command: Dictionary) -> UmpireResult:
	return await _client.player()


func _boards(_command: Dictionary) -> UmpireResult:
	return await _client.boards()


func _board(command: Dictionary) -> UmpireResult:
	var query: Dictionary = command.query
	return await _client.board(str(command.name), query)


func _began(result: UmpireResult) -> UmpireResult:
	_game = result.game
	return result if result.error else _standing("")


func _standing(refusal: String) -> UmpireResult:
	if _game.fault:
		return UmpireResult.failure("rules_fault", _game.fault)
	var result: UmpireResult = UmpireResult.new()
	result.data = {
		"session": _game.session,
		"refusal": refusal,
		"over": _game.is_over(),
		"outcome": _rules.outcome(),
	}
	return result
