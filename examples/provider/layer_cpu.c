#include "layer.h"

#include <cubridge/module.h>

#include <math.h>
#include <stdio.h>

CUBRIDGE_DEFINE(layer, call, args)
{
    for (int vector = 0; vector < args.batch; vector++) {
        for (int row = 0; row < args.outputs; row++) {
            float sum = 0;
            for (int i = 0; i < args.inputs; i++)
                sum += args.weights[i * args.outputs + row] * args.x[vector * args.inputs + i];
            args.y[vector * args.outputs + row] = fmaxf(0, sum);
        }
    }
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(layer_blas, call, args)
{
    snprintf(args.name, args.size, "plain loops");
    return CUBRIDGE_OK;
}
