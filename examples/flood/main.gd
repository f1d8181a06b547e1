extends MarginContainer
## Plays Flood for coins. UMPIRE_URL, UMPIRE_PLAYER and UMPIRE_TOKEN say where, and as whom.

var _client: UmpireClient
var _rules: Flood
var _game: UmpireGame

@onready var _status: Label = %Status
@onready var _board: Control = %Board
@onready var _palette: HBoxContainer = %Palette
@onready var _receipt: PanelContainer = %Receipt
@onready var _heading: Label = %Heading
@onready var _details: Label = %Details
@onready var _again: Button = %Again


func _ready() -> void:
	# A real game would ask its own backend for the token.
	var fetch_token: Callable = OS.get_environment.bind("UMPIRE_TOKEN")
	var url: String = OS.get_environment("UMPIRE_URL")
	var player: String = OS.get_environment("UMPIRE_PLAYER")
	_client = UmpireClient.new(url if url else "http://127.0.0.1:7420", player, fetch_token)
	add_child(_client)
	for colour: int in Flood.COLOURS.size():
		_palette.add_child(_make_button(colour))
	_board.draw.connect(_draw_board)
	_again.pressed.connect(_begin)
	await _begin()


func _begin() -> void:
	_receipt.hide()
	_game = null
	_status.text = "Starting…"
	var rules: Flood = Flood.new()
	var result: UmpireResult = await _resume_or_start(rules)
	if result.error:
		_show("Can't start", result.detail)
		return
	_rules = rules
	_game = result.game
	await _refresh()


func _resume_or_start(rules: Flood) -> UmpireResult:
	var unfinished: UmpireResult = await _client.unfinished()
	if unfinished.error:
		return unfinished
	for standing: Dictionary in unfinished.data.items:
		if standing.game == "flood":
			return await _client.resume(rules, str(standing.session))
	return await _client.start(rules)


func _paint(colour: int) -> void:
	if _game and _game.input("paint", {"colour": colour}).is_empty():
		await _refresh()


func _refresh() -> void:
	_board.queue_redraw()
	_status.text = "Score %d   ·   Moves left %d" % [_rules.outcome().score, _rules.moves_left]
	if not _game.is_over():
		return
	var result: UmpireResult = await _client.submit(_game)
	if result.error:
		_show("Not paid", result.detail)
	elif result.data.status != "verified":
		_show("Rejected", str(result.data.detail))
	else:
		var earned: Array = [result.data.outcome.score, result.data.reward.coins]
		_show("Verified", "Score %d earns %d coins.\n" % earned + await _standing())


## The wallet and the rank. The receipt stands without them.
func _standing() -> String:
	var wallet: UmpireResult = await _client.player()
	var weekly: UmpireResult = await _client.board("weekly", {"limit": 1})
	var text: String = "" if wallet.error else "You have %d coins." % wallet.data.coins
	if weekly.data.get("me"):
		text += "\nRank %d of %d this week." % [weekly.data.me.rank, weekly.data.total]
	return text


func _show(heading: String, details: String) -> void:
	_heading.text = heading
	_details.text = details
	_receipt.show()
	_again.grab_focus()


func _make_button(colour: int) -> Button:
	var button: Button = Button.new()
	button.text = str(colour + 1)
	button.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	for look: String in ["normal", "hover", "pressed"]:
		var face: StyleBoxFlat = StyleBoxFlat.new()
		face.bg_color = Color(Flood.COLOURS[colour]).darkened(0.3 if look == "normal" else 0.15)
		face.set_corner_radius_all(10)
		button.add_theme_stylebox_override(look, face)
	var key: InputEventKey = InputEventKey.new()
	key.keycode = (KEY_1 + colour) as Key
	button.shortcut = Shortcut.new()
	button.shortcut.events = [key]
	button.pressed.connect(_paint.bind(colour))
	return button


func _draw_board() -> void:
	if not _rules:
		return
	var side: Vector2 = _board.size / Flood.SIZE
	for y: int in Flood.SIZE:
		for x: int in Flood.SIZE:
			_board.draw_rect(Rect2(Vector2(x, y) * side, side), Color(_rules.colour_at(x, y)))
