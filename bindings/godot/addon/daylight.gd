extends WorldEnvironment
## A sun, a sky and haze that suit the land.


func _ready() -> void:
	# That renderer adds a light with shadows after tone mapping, which makes it far brighter.
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		var sun: DirectionalLight3D = $Sun
		sun.light_energy *= 0.35
