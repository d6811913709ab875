extends Node3D
## Starts by a village, follows the buggy, and digs where you click.

const BEHIND := Vector3(0, 4.2, -11)

@onready var ground: EvergroundTerrain = $Ground
@onready var buggy: VehicleBody3D = $Buggy
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	put_on_road()


func _process(seconds: float) -> void:
	var pose := buggy.get_global_transform_interpolated()
	var goal := pose.origin + BEHIND.rotated(Vector3.UP, pose.basis.get_euler().y)
	var eye := camera.position.lerp(goal, 1.0 - exp(-4.0 * seconds))
	eye.y = maxf(eye.y, ground.height(eye.x, eye.z) + 1.0)
	camera.look_at_from_position(eye, pose.origin + 3.0 * Vector3.UP)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		dig(click.position)
	elif event.is_pressed() and Input.is_physical_key_pressed(KEY_R):
		put_on_road()


func dig(pixel: Vector2) -> void:
	var hit := ground.cast_ray(camera.position, camera.project_ray_normal(pixel), 5000)
	if hit:
		var point: Vector3 = hit.point
		var crater := {kind = "crater", centre = Vector2(point.x, point.z), radius = 4, depth = 1.5}
		ground.edit(crater.merged({material = "dirt", clear_props = true}))


## In the lane that leads towards the nearest village.
func put_on_road() -> void:
	var here := buggy.position
	var village: Vector3 = ground.nearest_village(here.x, here.z, INF).get("centre", here)
	for start in ground.road_starts(here.x, here.z, 2, 5):
		if start.basis.z.dot(village - start.origin) > 0:
			continue
		# A vehicle drives along its +Z.
		buggy.transform = start.rotated_local(Vector3.UP, PI).translated(Vector3.UP)
		buggy.linear_velocity = Vector3.ZERO
		buggy.angular_velocity = Vector3.ZERO
		buggy.reset_physics_interpolation()
		camera.position = buggy.transform * BEHIND
