extends SceneTree
## Packs rules as a runner: a project of their own, with only their folders and this addon.
##
## So none of the game's autoloads runs in the service, and only a change to those folders makes a
## new build.

const USAGE: String = "give the pack to write, then each game's rules: -- OUT.pck res://RULES.gd"
const ADDON: String = "res://addons/umpire"
## The editor makes some of these anew in each copy of a project, which would change the build.
const SKIPPED: Array[String] = ["uid", "import", "godot", "pck"]


func _initialize() -> void:
	var faults: UmpireFaults = UmpireFaults.new()
	OS.add_logger(faults)
	var problem: String = _pack(OS.get_cmdline_user_args())
	OS.remove_logger(faults)
	if problem or faults.first:
		printerr(problem if problem else faults.first)
	quit(1 if problem or faults.first else 0)


## Returns the reason if it can't.
func _pack(arguments: PackedStringArray) -> String:
	if arguments.size() < 2:
		return USAGE
	var rules: PackedStringArray = arguments.slice(1)
	var files: Dictionary[String, String] = {}
	_add_folder(ADDON, files)
	for path: String in rules:
		var script: GDScript = load(path) if path.begins_with("res://") else null
		if not (script and script.can_instantiate() and script.new() is UmpireRules):
			return "%s is not the res:// path of a script that extends UmpireRules" % path
		_add_folder(path.get_base_dir(), files)
	files.sort()

	var build: String = JSON.stringify([rules, files]).sha256_text()
	var drafts: DirAccess = DirAccess.create_temp("umpire")
	var sources: Dictionary[String, String] = {
		"res://project.godot": _save(_project(rules, build), drafts, "project"),
		"res://.godot/global_script_class_cache.cfg": _save(_classes(files), drafts, "classes"),
	}
	for path: String in files:
		sources[path] = path
	return _write(arguments[0], sources)


## Notes the hash of each file under a folder.
func _add_folder(folder: String, files: Dictionary[String, String]) -> void:
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() not in SKIPPED:
			files[folder.path_join(file)] = FileAccess.get_sha256(folder.path_join(file))
	for inner: String in DirAccess.get_directories_at(folder):
		_add_folder(folder.path_join(inner), files)


func _project(rules: PackedStringArray, build: String) -> ConfigFile:
	var project: ConfigFile = ConfigFile.new()
	project.set_value("", "config_version", 5)
	project.set_value("application", "config/name", "Umpire runner")
	project.set_value("application", "run/main_scene", ADDON + "/runner/runner.tscn")
	project.set_value("application", "run/print_header", false)
	# A runner has no home, so Godot would make a folder for user data beside the service's config.
	project.set_value("application", "config/use_custom_user_dir", true)
	project.set_value("application", "config/custom_user_dir_name", "./")
	# The log would get a copy of every answer.
	project.set_value("debug", "file_logging/enable_file_logging.pc", false)
	project.set_value("umpire", "rules", rules)
	project.set_value("umpire", "build", build)
	return project


## Godot finds each class_name through this list.
func _classes(files: Dictionary[String, String]) -> ConfigFile:
	var is_packed: Callable = func(entry: Dictionary) -> bool: return files.has(entry.path)
	var classes: ConfigFile = ConfigFile.new()
	classes.set_value("", "list", ProjectSettings.get_global_class_list().filter(is_packed))
	return classes


func _save(config: ConfigFile, folder: DirAccess, file: String) -> String:
	var path: String = folder.get_current_dir().path_join(file)
	config.save(path)
	return path


## A running service may be reading an older pack of this name, so that is replaced whole.
func _write(output: String, sources: Dictionary[String, String]) -> String:
	var draft: String = output + ".new"
	var packer: PCKPacker = PCKPacker.new()
	var error: Error = packer.pck_start(draft)
	for path: String in sources:
		error = error if error else packer.add_file(path, sources[path])
	error = error if error else packer.flush()
	error = error if error else DirAccess.rename_absolute(draft, output)
	return "can't write %s: %s" % [output, error_string(error)] if error else ""
