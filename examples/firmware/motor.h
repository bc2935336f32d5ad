/* The hardware that the leaves use. main.c has the board's, and desk.c a stand-in. */
#ifndef MOTOR_H
#define MOTOR_H

void set_motor(int percent);

#endif
