extends SceneTree
## Plays the example's scene by its keys, and prints the receipt that it shows.


func _initialize() -> void:
	var scene: PackedScene = load("res://main.tscn")
	var main: Node = scene.instantiate()
	root.add_child(main)
	var receipt: Control = main.get_node("%Receipt")
	await process_frame
	while not receipt.visible:
		var press: InputEventKey = InputEventKey.new()
		press.keycode = (KEY_1 + get_frame() % Flood.COLOURS.size()) as Key
		press.pressed = true
		root.push_input(press)
		await physics_frame
	for label: Label in [main.get_node("%Heading"), main.get_node("%Details")]:
		print(label.text)
	quit()
