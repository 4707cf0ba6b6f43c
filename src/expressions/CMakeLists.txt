temper_layer(expressions USES temper_routines)
