class_name UmpireResult
extends RefCounted
## What a call gave, or why it failed.

## The codes after which the same request may succeed. A refused token is renewed before then.
const PASSING: Array[String] = [
	"unreachable", "unavailable", "rate_limited", "timeout", "unauthorized"
]

## Empty after a success. Otherwise it is the service's code, such as "insufficient_funds", or
## "unreachable", "invalid_input", "rules_fault", or "bad_client" for a mistake in using it.
var error: String = ""
## The cause of the error, for a person.
var detail: String = ""
## The service's answer, as its HTTP API gives it.
var data: Dictionary = {}
## The game, after a start or a resume.
var game: UmpireGame
var retry_after_seconds: int = 0


static func failure(code: String, cause: String) -> UmpireResult:
	var result: UmpireResult = UmpireResult.new()
	result.error = code
	result.detail = cause
	return result


func may_pass() -> bool:
	return error in PASSING
