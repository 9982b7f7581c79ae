(** Huber's loss meets the definitions of a Lipschitz and of a smooth loss, with lip = α and smooth = 1. *)

From Stability Require Export Losses.

Definition huber alpha y t :=
  if Rle_dec (Rabs (y - t)) alpha then (y - t) ^ 2 / 2 else alpha * Rabs (y - t) - alpha ^ 2 / 2.
Definition huber_slope alpha y t := Rmax (- alpha) (Rmin alpha (t - y)).

Section Huber.
Context (alpha : R) (Halpha : 0 < alpha).

Lemma huber_pieces y t :
  t - y <= - alpha /\ huber_slope alpha y t = - alpha /\ huber alpha y t = alpha * (y - t) - alpha ^ 2 / 2
  \/ - alpha <= t - y <= alpha /\ huber_slope alpha y t = t - y /\ huber alpha y t = (y - t) ^ 2 / 2
  \/ alpha <= t - y /\ huber_slope alpha y t = alpha /\ huber alpha y t = alpha * (t - y) - alpha ^ 2 / 2.
Proof.
  unfold huber, huber_slope. destruct (Rle_dec _ _) as [H | H]; rewrite abs_le in H.
  - right. left. rewrite Rmin_right, Rmax_right; lra.
  - destruct (Rle_dec t y); [left | right; right].
    + rewrite Rmin_right, Rmax_left, Rabs_pos_eq; lra.
    + rewrite Rmin_left, Rmax_right, Rabs_left; lra.
Qed.

Lemma huber_tangent y t s : 0 <= huber alpha y s - huber alpha y t - huber_slope alpha y t * (s - t).
Proof.
  generalize (pow2_ge_0 (huber_slope alpha y s - huber_slope alpha y t)).
  destruct (huber_pieces y t) as [(? & -> & ->) | [(? & -> & ->) | (? & -> & ->)]],
           (huber_pieces y s) as [(? & -> & ->) | [(? & -> & ->) | (? & -> & ->)]]; nra.
Qed.

Let tangent y t : subgradient (huber alpha y) t (huber_slope alpha y t).
Proof. intros s. generalize (huber_tangent y t s). lra. Qed.

Lemma huber_slope_lipschitz y : lipschitz (huber_slope alpha y) 1.
Proof.
  intros s t. destruct (huber_pieces y t) as [(? & -> & _) | [(? & -> & _) | (? & -> & _)]],
    (huber_pieces y s) as [(? & -> & _) | [(? & -> & _) | (? & -> & _)]]; cases; lra.
Qed.

Lemma huber_lipschitz : lipschitz_loss (huber alpha) alpha.
Proof.
  split; [lra|]. intros y. apply (lipschitz_by_slopes _ _ _ (tangent y)). intros t. apply abs_le.
  generalize (huber_pieces y t). lra.
Qed.

Lemma huber_smooth : smooth_loss (huber alpha) 1.
Proof.
  split; [lra|]. intros y. exists (huber_slope alpha y).
  split; [apply (derivative_by_slopes _ _ 1 (tangent y) Rlt_0_1)|]; apply huber_slope_lipschitz.
Qed.
End Huber.
