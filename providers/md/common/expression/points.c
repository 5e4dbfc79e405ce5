/* Distances and angles between points, as nodes of a graph. */
#include "providers/md/common/expression/graph.h"

md_point cbr_md_point(md_graph *graph, int index)
{
    md_point point;
    for (int axis = 0; axis < 3; axis++)
        point.along[axis] = reading(graph, OP_COORDINATE, index, axis);
    return point;
}

static md_point arm(md_graph *graph, md_point from, md_point to, bool periodic)
{
    md_node image = {.operation = OP_NEAREST};
    md_point made;
    for (int axis = 0; axis < 3; axis++)
        made.along[axis] = image.operands[axis] = minus(graph, to.along[axis], from.along[axis]);
    for (; periodic && image.detail < 3; image.detail++)
        made.along[image.detail] = cbr_md_node(graph, image);
    return made;
}

static md_node_id length(md_graph *graph, md_point v)
{
    return APPLY(graph, OP_LENGTH, v.along[0], v.along[1], v.along[2]);
}

static md_node_id dot(md_graph *graph, md_point u, md_point v)
{
    md_node_id sum = ZERO;
    for (int axis = 0; axis < 3; axis++)
        sum = APPLY(graph, OP_MULTIPLY_ADD, u.along[axis], v.along[axis], sum);
    return sum;
}

static md_point cross(md_graph *graph, md_point u, md_point v)
{
    md_point made;
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        made.along[axis] = APPLY(graph, OP_MULTIPLY_ADD, u.along[next], v.along[last],
                                 times(graph, minus(graph, ZERO, u.along[last]), v.along[next]));
    }
    return made;
}

static md_node_id angle(md_graph *graph, md_point first, md_point last)
{
    md_node_id sine = length(graph, cross(graph, first, last));
    return APPLY(graph, OP_ATAN2, sine, dot(graph, first, last));
}

/* A product never gives minus zero, so a flat trans angle is pi, as in OpenMM. */
static md_node_id dihedral(md_graph *graph, const md_point bonds[3])
{
    md_point m = cross(graph, bonds[0], bonds[1]), n = cross(graph, bonds[1], bonds[2]);
    md_node_id middle = length(graph, bonds[1]);
    md_node_id sine = times(graph, middle, dot(graph, bonds[0], n));
    return APPLY(graph, OP_ATAN2, sine, dot(graph, m, n));
}

md_node_id cbr_md_measure_points(md_graph *graph, const md_point *points, int count, bool periodic)
{
    if (count == 2)
        return length(graph, arm(graph, points[0], points[1], periodic));
    if (count == 3) {
        md_point first = arm(graph, points[1], points[0], periodic);
        return angle(graph, first, arm(graph, points[1], points[2], periodic));
    }
    md_point bonds[3];
    for (int i = 0; i < 3; i++)
        bonds[i] = arm(graph, points[i], points[i + 1], periodic);
    return dihedral(graph, bonds);
}
