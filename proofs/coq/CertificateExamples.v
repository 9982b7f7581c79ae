(** No certificate is empty. The loss is |y − t|, at the labels 1 and −1.
    The minimizer is 0, with or without an intercept, and the best intercepts are those from −1 to 1. *)

From Stability Require Import Instances.

Definition T := rows (labels 1) (fun y t => Rabs (y - t)).
Definition w (_ : index T) := / 2.
Definition K := constant 1.
Definition zero : expansion unit := [].
Definition kernel_K : kernel K := constant_kernel 1 Rle_0_1.

Ltac compute_it := cbv -[Rabs Rinv Rplus Rminus Rmult Ropp IZR Rle Rlt].

Lemma convex_T : convex_risk T w.
Proof.
  split; [|unfold w; intros; lra]. intros [x y] s t a Ha. simpl.
  replace (y - (a * s + (1 - a) * t)) with (a * (y - s) + (1 - a) * (y - t)) by ring.
  eapply Rle_trans; [apply Rabs_triang|]. rewrite !Rabs_mult, (Rabs_pos_eq a), (Rabs_pos_eq (1 - a)); lra.
Qed.

Lemma zero_is_least free lam : 0 < lam -> least free (total T w) lam K zero 0.
Proof.
  intros Hlam. split; [easy|]. intros g c _. generalize (Rmult_le_pos lam _ ltac:(lra) (semidefinite K kernel_K g)).
  generalize (dot K g g) (predictor K g c). compute_it. intros. cases; lra.
Qed.

Lemma zero_minimizes : minimizer (total T w) 1 K zero.
Proof. intros g. rewrite <- !predictor_0. now apply (zero_is_least false 1 Rlt_0_1). Qed.

(** Between the labels the slopes cancel, and below both they are −1. *)
Definition between (z : index T) := - snd z.
Definition below (_ : index T) := -1.

Lemma slopes_between u : u tt = 0 -> slopes T u between.
Proof. intros E k [<- | [<- | []]] s; compute_it; rewrite E; cases; lra. Qed.
Lemma slopes_below u : u tt = -2 -> slopes T u below.
Proof. intros E k [<- | [<- | []]] s; compute_it; rewrite E; cases; lra. Qed.

Lemma bounded x : K x x <= 1 ^ 2.
Proof. compute_it. lra. Qed.

Lemma ends_of_constant u : intercept_ends (total T w) u (-1 - u tt) (1 - u tt).
Proof.
  split; [|split]; [intros c | intros c | intros b H; generalize (H (- u tt))]; compute_it; cases; lra.
Qed.

Example certificates_apply : True.
Proof.
  assert (H0 : slopes T (eval K zero) between) by now apply slopes_between.
  pose proof (slopes_have_no_gap T w _ _ H0) as G0.
  assert (G : gaps_le T w (predictor K zero 0) between 0) by now rewrite predictor_0.
  assert (G2 : gaps_le T w (predictor K zero (-2)) below 0) by (apply slopes_have_no_gap, slopes_below; compute_it; lra).
  assert (Hcancel : same (scale (- (2 * 1)) zero) (gradient T w between)) by (intros u; compute_it; lra).
  assert (Hf : same zero (sub (point tt) (scale (1 * 1) (point tt)))) by (intros u; compute_it; lra).
  assert (Hd : same (point tt ++ zero) (scale (-1) (gradient T w below))) by (intros u; compute_it; lra).
  pose proof (fun free => zero_is_least free (/ 2) ltac:(lra)) as M.
  concludes (error_radius convex_T kernel_K zero_minimizes G0 (fun _ => eq_refl)).
  concludes (radius_by_residual convex_T kernel_K Rlt_0_1 zero_minimizes H0 (fun _ => eq_refl)).
  concludes (norm_by_coefficients (r := point tt) kernel_K Rle_0_1 (fun _ _ => bounded _)).
  concludes (radius_by_gap convex_T kernel_K zero_minimizes G0 Hcancel).
  concludes (intercept_gap convex_T kernel_K (zero_is_least true 1 Rlt_0_1) G Hcancel ltac:(compute_it; lra)).
  concludes (ball convex_T kernel_K (M false) (fun _ => eq_refl) G eq_refl (fun _ => eq_refl)).
  assert (Hb : allowed true (-2)) by easy.
  concludes (ball_by_values convex_T kernel_K (M true) Hb G2 (fun _ => eq_refl) (fun _ => eq_refl)).
  concludes (tilt convex_T kernel_K (M true) Hb G2 (mu := 0) Hf Hd ltac:(compute_it; intros; lra)).
  concludes (tilt_prediction convex_T kernel_K (M true) Hb G2 (or_introl eq_refl) Hf Hd
                ltac:(compute_it; intros; lra) ltac:(compute_it; lra)).
  concludes (ball_for_lambda convex_T kernel_K Rlt_0_1 (M true) (zero_is_least true 1 Rlt_0_1)).
  assert (Hnear : forall z, In z (labels 1) -> Rabs (eval K (point tt) (fst z) - eval K zero (fst z)) <= 1)
    by (intros; compute_it; cases; lra).
  concludes (ends_move convex_T Rle_0_1 Hnear (ends_of_constant _) (ends_of_constant _)).
  concludes (prediction_moves convex_T (f := zero) (g :=
    point tt) tt 1 kernel_K Rle_0_1 Rle_0_1 (bounded _) (fun _ _ => bounded _)
               (ends_of_constant _) (ends_of_constant _)).
  concludes (intercept_radius convex_T kernel_K Rle_0_1 (fun _ _ => bounded _) (M true)
               (proj1 (ends_of_constant _)) (Rle_refl _) G2 (fun _ => eq_refl)).
  exact I.
Qed.
