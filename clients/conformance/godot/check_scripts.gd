extends SceneTree
## Compiles every script, and fails if any has an error. strict.cfg makes warnings into errors.


func _initialize() -> void:
	var faults: UmpireFaults = UmpireFaults.new()
	OS.add_logger(faults)
	_load_all("res://")
	OS.remove_logger(faults)
	quit(1 if faults.first else 0)


func _load_all(folder: String) -> void:
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() in ["gd", "tscn"]:
			load(folder.path_join(file))
	for inner: String in DirAccess.get_directories_at(folder):
		_load_all(folder.path_join(inner))
