temper_layer(verify USES temper_launch)
