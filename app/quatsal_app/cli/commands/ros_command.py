"""quatsal ros"""

from typing import Annotated, Any

import typer

from quatsal.errors import QuatsalError
from quatsal_app.cli.options import with_changes


@with_changes
def command(
    changes: dict[str, Any],
    ros_arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[--ros-args ...]", help="ROS's own arguments, after all others."),
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Hold one subject calmly instead of exploring.")
    ] = False,
) -> None:
    """Run as a ROS 2 node that points a pan-tilt head.

    Reads `image` and `joint_states`; writes `~/saliency`, `~/target` and `joint_trajectory`. Every
    setting is also a live parameter. Example:

    quatsal ros --ros-args -r image:=/camera/image_raw -p fov:=70
    """
    try:
        from quatsal_app.ros.node import run
    except ImportError as error:
        raise QuatsalError(
            f"ROS 2 is not available ({error}). rclpy comes with ROS 2, not from pip: install it "
            "(https://docs.ros.org), run `source /opt/ros/<distribution>/setup.bash`, and install "
            "quatsal in a venv made by ROS's own Python with --system-site-packages"
        ) from None
    from quatsal.attention import PEOPLE
    from quatsal_app.ros.parameters import Parameters

    run(Parameters(PEOPLE.replace(**changes), follow=follow), ros_arguments or [])
