temper_layer(routines USES temper_dispatch)
