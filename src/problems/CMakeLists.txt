temper_layer(problems USES temper_core)
