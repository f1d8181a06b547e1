extends Node
## Requests to the service, and how they are repeated. Every route is safe to repeat.

const FOREVER: int = 1 << 62
const TIMEOUT_SECONDS: float = 15.0
const FIRST_WAIT_SECONDS: float = 0.5
const LONGEST_WAIT_SECONDS: float = 30.0

var _url: String
var _fetch_token: Callable
var _token: String = ""
## The game may have seeded the global generator, and must not find it moved.
var _jitter: RandomNumberGenerator = RandomNumberGenerator.new()


func _init(url: String, fetch_token: Callable) -> void:
	_url = url.trim_suffix("/")
	_fetch_token = fetch_token
	# A replay must go on its way while the game is paused.
	process_mode = Node.PROCESS_MODE_ALWAYS


static func session_path(session: String) -> String:
	return "/v1/sessions/" + session.uri_encode()


## Posts the body, or with none does a GET.
func send(path: String, body: Dictionary = {}, tries: int = 4) -> UmpireResult:
	return await retry(tries, send_once.bind(path, body))


func retry(tries: int, attempt: Callable) -> UmpireResult:
	var wait: float = FIRST_WAIT_SECONDS
	var result: UmpireResult = await attempt.call()
	while result.may_pass() and tries > 1:
		# The jitter keeps players who lost the service together from all coming back together.
		var seconds: float = maxf(wait * _jitter.randf_range(0.5, 1.0), result.retry_after_seconds)
		await get_tree().create_timer(seconds, true, false, true).timeout
		wait = minf(2.0 * wait, LONGEST_WAIT_SECONDS)
		tries -= 1
		result = await attempt.call()
	return result


func send_once(path: String, body: Dictionary = {}) -> UmpireResult:
	if not (_url.begins_with("http://") or _url.begins_with("https://")):
		return UmpireResult.failure("bad_client", 'the url "%s" needs http:// or https://' % _url)
	if not is_inside_tree():
		return UmpireResult.failure("bad_client", "add the client to the scene tree first")
	if _token.is_empty():
		var fetched: Variant = await _fetch_token.call()
		if fetched is not String or not fetched:
			return UmpireResult.failure("unauthorized", "the token function gave no token")
		_token = str(fetched).strip_edges()
	var result: UmpireResult = await _exchange(path, body)
	if result.error == "unauthorized":
		_token = ""
	return result


func _exchange(path: String, body: Dictionary) -> UmpireResult:
	var request: HTTPRequest = HTTPRequest.new()
	request.timeout = TIMEOUT_SECONDS
	# A redirect would take the token with it.
	request.max_redirects = 0
	add_child(request)
	var error: Error = request.request(
		_url + path,
		["Authorization: Bearer " + _token, "Content-Type: application/json"],
		HTTPClient.METHOD_POST if body else HTTPClient.METHOD_GET,
		UmpireJson.write(body) if body else ""
	)
	var answer: Array = [HTTPRequest.RESULT_CANT_CONNECT]
	if error == OK:
		answer = await request.request_completed
	request.queue_free()
	if answer[0] != HTTPRequest.RESULT_SUCCESS:
		var cause: String = "can't reach %s (HTTPRequest.Result %d)" % [_url, answer[0]]
		return UmpireResult.failure("unreachable", cause)
	var status: int = answer[1]
	var bytes: PackedByteArray = answer[3]
	var result: UmpireResult = _read(status, UmpireJson.parse_object(bytes.get_string_from_utf8()))
	for header: String in answer[2]:
		if header.to_lower().begins_with("retry-after:"):
			result.retry_after_seconds = header.get_slice(":", 1).to_int()
	return result


func _read(status: int, answer: Dictionary) -> UmpireResult:
	if status == HTTPClient.RESPONSE_OK and answer:
		var result: UmpireResult = UmpireResult.new()
		result.data = answer
		return result
	if status == HTTPClient.RESPONSE_ACCEPTED:
		return UmpireResult.failure("unavailable", "the replay is queued")
	if answer.get("code") is String and answer.get("detail") is String:
		return UmpireResult.failure(str(answer.code), str(answer.detail))
	# A proxy or a captive portal spoke, so the service has yet to.
	var cause: String = "%s answered %d, but not as Umpire does" % [_url, status]
	return UmpireResult.failure("unreachable", cause)
