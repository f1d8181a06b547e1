@abstract class_name UmpireRules
extends RefCounted
## A game's rules.
##
## Each play gets a new instance, on the device and again in the service, so keep the state in its
## variables. Any error, a [code]push_error[/code] too, is a fault, and sends the play to review.
## An input is a dictionary of "at" (game time in milliseconds), "do" (its verb) and its arguments.

## The only source of chance. In the dealer and in [method settle], it has the hidden seed.
var random: UmpireRandom

## Gives "name" and "inputs", as in [code]{"slide": {"direction": [0, 3]}}[/code]. It may also give
## "tick_us", "save" (a new player's), and lists: "reads" of assets, "online" and "dealer" of verbs.
@abstract func define() -> Dictionary

## Makes the first state. Returns the reason to refuse the setup, or "" to accept it.
@abstract func init(start: UmpireStart) -> String

## Plays an input that [method check] has accepted. One of the dealer's verbs also has "reply".
@abstract func apply(input: Dictionary) -> void

## The facts so far: "score", and any other ints and bools.
@abstract func outcome() -> Dictionary


## Returns the reason to refuse an input, or "" to accept it. It must change nothing.
func check(_input: Dictionary) -> String:
	return ""


## Moves the game on by "tick_us" microseconds.
func tick() -> void:
	pass


func is_over() -> bool:
	return false


## Any text that changes when the state does. The more that it holds, the sooner a difference shows.
func state() -> String:
	return UmpireJson.write(outcome())


## For a game of keeping time: "window_ms", the furthest off that a tap still counts, and
## "errors_ms", how far off each was.
func timing() -> Dictionary:
	return {}


## Words for staff and testers about the input that was just applied.
func describe(_input: Dictionary) -> String:
	return ""


## An SVG of the state, for staff and testers.
func draw() -> String:
	return ""


## Makes the dealer's secret. The dealer runs only in the service, on an instance with no init.
func init_dealer(_setup: Dictionary) -> void:
	pass


## The dealer's reply to one of its verbs.
func deal(input: Dictionary) -> Variant:
	push_error('"%s" is the dealer\'s, but the rules have no deal()' % input.do)
	return null


## Changes the save in place after a play, and returns more facts. The ending has "outcome",
## "setup", "day" and "rewarded". It runs only in the service, on an instance with no init, and
## only if [method define] gives a "save".
func settle(_save: Dictionary, _ending: Dictionary) -> Dictionary:
	return {}
