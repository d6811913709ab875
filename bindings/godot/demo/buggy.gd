extends VehicleBody3D
## Godot's own vehicle, built from boxes. It knows nothing of the terrain.

const PAINT := Color(0.85, 0.25, 0.08)
const BLACK := Color(0.07, 0.07, 0.08)
const GLASS := Color(0.12, 0.18, 0.24)
const LAMP := Color(0.6, 0.02, 0.02)


func _ready() -> void:
	var box := BoxShape3D.new()
	box.size = Vector3(1.6, 0.9, 3.5)
	var hull := CollisionShape3D.new()
	hull.shape = box
	hull.position.y = 0.35
	add_child(hull)

	_add_box(Vector3(1.55, 0.45, 3.5), Vector3(0, 0.15, 0), PAINT)
	_add_box(Vector3(1.4, 0.45, 1.6), Vector3(0, 0.6, -0.25), GLASS)
	_add_box(Vector3(1.46, 0.07, 1.75), Vector3(0, 0.86, -0.27), PAINT)
	_add_box(Vector3(1.65, 0.16, 3.7), Vector3(0, -0.1, 0), BLACK)
	for side: float in [-1.0, 1.0]:
		_add_box(Vector3(0.3, 0.12, 0.04), Vector3(0.55 * side, 0.25, -1.76), LAMP)
		_add_wheel(Vector3(0.92 * side, 0, 1.15))
		_add_wheel(Vector3(0.92 * side, 0, -1.15))


func _physics_process(seconds: float) -> void:
	var speed := linear_velocity.length()
	engine_force = 1800.0 * _axis(KEY_S, KEY_W) * clampf(1.0 - speed / 45.0, 0.0, 1.0)
	brake = 0.0 if engine_force else 3.0
	steering = move_toward(steering, _axis(KEY_D, KEY_A) * 0.5 / (1.0 + speed / 10.0), seconds)


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _add_wheel(place: Vector3) -> void:
	var wheel := VehicleWheel3D.new()
	wheel.position = place
	wheel.use_as_traction = true
	wheel.use_as_steering = place.z > 0
	wheel.wheel_radius = 0.45
	wheel.wheel_rest_length = 0.35
	wheel.wheel_friction_slip = 2.5
	wheel.suspension_travel = 0.3
	wheel.suspension_stiffness = 30.0
	wheel.suspension_max_force = 20000.0
	var tyre := CylinderMesh.new()
	tyre.top_radius = 0.45
	tyre.bottom_radius = 0.45
	tyre.height = 0.35
	var part := _part(tyre, BLACK)
	part.rotation.z = PI / 2
	wheel.add_child(part)
	add_child(wheel)


func _add_box(size: Vector3, place: Vector3, colour: Color) -> void:
	var box := BoxMesh.new()
	box.size = size
	var part := _part(box, colour)
	part.position = place
	add_child(part)


func _part(mesh: PrimitiveMesh, colour: Color) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	material.roughness = 0.5
	mesh.material = material
	var part := MeshInstance3D.new()
	part.mesh = mesh
	return part
