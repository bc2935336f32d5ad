(define (domain waiter)
  (:requirements :strips :typing)
  (:types room dish)
  (:predicates (robot_at ?r - room) (door ?from ?to - room) (lies ?d - dish ?r - room)
               (carries ?d - dish) (tray_is_empty))
  (:action go
    :parameters (?from ?to - room)
    :precondition (and (robot_at ?from) (door ?from ?to))
    :effect (and (not (robot_at ?from)) (robot_at ?to)))
  (:action load
    :parameters (?d - dish ?r - room)
    :precondition (and (robot_at ?r) (lies ?d ?r) (tray_is_empty))
    :effect (and (carries ?d) (not (lies ?d ?r)) (not (tray_is_empty))))
  (:action serve
    :parameters (?d - dish ?r - room)
    :precondition (and (robot_at ?r) (carries ?d))
    :effect (and (lies ?d ?r) (not (carries ?d)) (tray_is_empty))))
