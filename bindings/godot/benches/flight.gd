extends SceneTree
## Flies 100 m above `mainland` at 100 m/s and 60 Hz, and times the node on the main thread.

const FRAMES := 3600
const SPEED := Vector3(80, 0, -60)

var _ground := EvergroundTerrain.new()
var _camera := Camera3D.new()


## It notes the time in each frame and each step, just before the terrain or just after it.
class Stopwatch:
	extends Node
	var microseconds := 0

	func _init(side: int) -> void:
		process_priority = 1000 + side
		process_physics_priority = -1000 + side

	func _process(_seconds: float) -> void:
		microseconds += Time.get_ticks_usec()

	func _physics_process(_seconds: float) -> void:
		microseconds += Time.get_ticks_usec()


func _initialize() -> void:
	var before := Stopwatch.new(-1)
	var after := Stopwatch.new(1)
	_ground.floating_origin = true
	_camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	for node: Node in [_ground, _camera, before, after]:
		root.add_child(node)
	# Drawing is the graphics card's work, and a software driver would take every core.
	RenderingServer.render_loop_enabled = false
	Engine.max_fps = 60
	_fly(0.0)
	while not _ground.is_drawn():
		await process_frame

	var times: Array[float] = []
	for _frame in FRAMES:
		var spent := after.microseconds - before.microseconds
		_fly(1.0 / 60.0)
		await process_frame
		times.append((after.microseconds - before.microseconds - spent) / 1000.0)
	times.sort()
	var shares := [times[int(0.5 * FRAMES)], times[int(0.99 * FRAMES)], times[-1]]
	print("median %.2f ms, 99th percentile %.2f ms, slowest %.2f ms" % shares)
	quit()


func _fly(seconds: float) -> void:
	var place := _camera.position + SPEED * seconds
	_camera.position = Vector3(place.x, _ground.height(place.x, place.z) + 100.0, place.z)
