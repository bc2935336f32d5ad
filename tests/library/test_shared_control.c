/* IsObstacleImminent, BlendVelocities and UpdateStateVector. */
#include "support/expect.h"

#define BLEND(ports)                                                               \
    "<BlendVelocities human_cmd='{h}' auto_cmd='{a}' min_obstacle_distance='{d}' " \
    "blended_cmd='{u}' alpha='{alpha}' reason='{why}' " ports "/>"
#define STATE(ports) \
    "<UpdateStateVector output_state='{s}' reason='{why}' faulty_part='{part}' " ports "/>"
#define POOLED(how, result)                                                    \
    {                                                                          \
        "bins by " how, V4, STATE("part1='{x}' bins='2' pooling='" how "'"), { \
            "x=4;2;9;3;6 | -> SUCCESS s=[" result "]",                         \
                "x=4;2;9;3;nan | -> FAILURE why='not_finite'",                 \
                "x=4;inf;9;3;6 | -> FAILURE why='not_finite'"                  \
        }                                                                      \
    }

static const story stories[] = {
    {"an obstacle is imminent unless it is known not to be",
     V4,
     "<IsObstacleImminent min_distance='{d}' threshold='{t}' reason='{why}'/>",
     {"t=0.3 | -> SUCCESS why='no_value'", "d=0.31 | -> FAILURE why=''",
      "d=0.3 | -> SUCCESS why=''", "d=-inf | -> SUCCESS why=''",
      "d=nan | -> SUCCESS why='not_finite'", "d=inf | -> FAILURE", "+1000 | -> SUCCESS why='stale'",
      "d=5 t=nan | -> SUCCESS why='bad_limits'"}},
    {"the operator's weight rises from the critical distance to three times that",
     V4,
     BLEND(""),
     {"h=1;-2 a=0.5;2 d=0.5 | -> SUCCESS alpha=0 u=[0.5;2]",
      "d=0.75 | -> SUCCESS alpha=0.25 u=[0.625;1]", "d=1 | -> SUCCESS alpha=0.5 u=[0.75;0]",
      "d=1.5 | -> SUCCESS alpha=1 u=[1;-2]", "d=inf | -> SUCCESS alpha=1 why=''",
      "d=-inf | -> SUCCESS alpha=0", "d=1 a=0;2;4;6;8;10 | -> SUCCESS u=[0.5;1;2;3;4;4]"}},
    {"a stale operator or distance leaves the controller",
     V4,
     BLEND(""),
     {"h=1;0 a=0;1 d=9 | -> SUCCESS u=[1;0] wake=500",
      "+500 a=0;1 | -> SUCCESS u=[0;1] why='no_operator'",
      "+500 a=0;1 h=1;0 | -> SUCCESS u=[0;1] why='no_distance'",
      "d=nan | -> SUCCESS u=[0;1] why='no_distance'"}},
    {"a silent controller's share is a stop",
     V4,
     BLEND("critical_distance='1' safe_distance='5'"),
     {"h=1;0 a=1;1 d=2 | -> SUCCESS u=[1;0.75]",
      "+500 h=1;0 | -> SUCCESS u=[0.25;0] why='no_autonomy'",
      "d=1 | -> FAILURE u=[0;0] why='no_autonomy'",
      "+500 d=9 | -> FAILURE u=[0;0] why='no_operator'"}},
    {"a broken command or limit stops it",
     V4,
     BLEND("critical_distance='{c}'"),
     {"c=1 h=nan;0 a=1;1 d=9 | -> FAILURE u=[0;0] why='not_finite'",
      "h=1;0 a=1;1;1 | -> FAILURE u=[0;0] why='wrong_length'",
      "a=1;1 c=0 | -> FAILURE u=[0;0] why='bad_limits'"}},

    {"parts are joined, and a failure empties the vector",
     V4,
     STATE("part1='{x}' part2='7' part3='{goal}' timeless='3'"),
     {"x=1;2 | -> FAILURE why='no_value' part=3",
      "goal=true | -> SUCCESS s=[1;2;7;1] part=0 why=''",
      "+1000 | -> FAILURE s=none why='stale' part=1", "x=3 | -> SUCCESS s=[3;7;1]",
      "x=inf | -> FAILURE s=none why='not_finite' part=1",
      "goal=north | -> FAILURE why='not_numbers' part=3"}},
    POOLED("min", "2;3"),
    POOLED("max", "4;9"),
    POOLED("mean", "3;6"),
    POOLED("first", "4;9"),
    {"a clip takes infinities, but no NaN",
     V4,
     STATE("part1='{x}' part2='{y}' clip='5;0' bins='0;2'"),
     {"x=inf;-7;1 y=8;9 | -> SUCCESS s=[5;-5;1;8;9]", "x=nan;1 | -> FAILURE why='not_finite'",
      "x=1;1 y=8 | -> FAILURE why='wrong_length' part=2"}},
    {"a copy of the last vector keeps its numbers",
     V4,
     "<Sequence><SetBlackboard output_key='old' value='{s}' _skipIf='!copies'/>" STATE(
         "part1='{x}'") "</Sequence>",
     {"copies=false x=1 | -> SUCCESS s=[1]", "x=2 | -> SUCCESS s=[2]",
      "copies=true x=3 | -> SUCCESS s=[3] old=[2]"}},
};

static const complaint complaints[] = {
    {"crossed distances",
     REFUSED,
     "`" BLEND("critical_distance='2' safe_distance='2'"),
     {"'BlendVelocities': its critical distance must be from 0 up, and below a finite safe "
      "distance"}},
    {"a negative threshold",
     REFUSED,
     "`<IsObstacleImminent min_distance='1' threshold='-1'/>",
     {"'IsObstacleImminent': its threshold must be finite, and not negative"}},
    {"its own output",
     REFUSED,
     "`" STATE("part1='{s}'"),
     {"'UpdateStateVector': its output cannot be one of its parts"}},
    {"no parts",
     REFUSED,
     "`" STATE(""),
     {"'UpdateStateVector' needs the port 'part1', from the tree or from a parameter file"}},
    {"a gap",
     REFUSED,
     "`" STATE("part1='1' part3='1'"),
     {"'UpdateStateVector': its parts must be numbered from part1, with no gap"}},
    {"too few bins",
     REFUSED,
     "`" STATE("part1='1' part2='1' bins='1'"),
     {"'UpdateStateVector': 'bins' and 'clip' must have one number for each part"}},
    {"no such part",
     REFUSED,
     "`" STATE("part1='1' timeless='40'"),
     {"'UpdateStateVector': 'timeless' must list the numbers of parts that it has"}},
};

int main(void) {
    return RUN_STORIES(stories) + RUN_COMPLAINTS(complaints);
}
