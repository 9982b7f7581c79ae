(** The terms for P and λ are reached. With Huber's loss and labels far away, every slope is ±α. *)

From Stability Require Import Theorems Instances.

Section Sharp.
Context (alpha kappa y : R) (Halpha : 0 < alpha) (Hkappa : 0 < kappa).

Let optimum s lam := [(alpha * (1 - 2 * s) / (2 * lam), tt)].

Lemma far_labels s lam : 0 <= s <= 1 -> 0 < lam -> 0 < y -> alpha + alpha * kappa ^ 2 / (2 * lam) < y ->
  minimizer (mean_loss (labels y) (huber alpha) (share s)) lam (constant (kappa ^ 2)) (optimum s lam).
Proof.
  intros Hs Hlam Hy Hfar g. unfold mean_loss.
  rewrite (sum_share y s (fun p z => p * shifted _ (snd z) (eval _ (optimum s lam) (fst z))) Hy).
  rewrite (sum_share y s (fun p z => p * shifted _ (snd z) (eval _ g (fst z))) Hy).
  rewrite !eval_constant, !dot_constant. unfold shifted. cbn [snd].
  set (a := coefficient_sum (optimum s lam)). set (c := coefficient_sum g).
  assert (Ea : 2 * lam * a = alpha * (1 - 2 * s)) by (unfold a; cbn; field; lra).
  assert (Hk : 0 < kappa ^ 2) by now apply pow_lt. set (k := kappa ^ 2) in *.
  assert (Hsmall : - (alpha * k / (2 * lam)) <= k * a <= alpha * k / (2 * lam)).
  { replace (k * a) with (alpha * k / (2 * lam) * (1 - 2 * s)) by (unfold a; cbn; field; lra).
    generalize (div_nonneg (alpha * k) (2 * lam) ltac:(apply Rmult_le_pos; lra) ltac:(lra)).
    generalize (alpha * k / (2 * lam)). clear - Hs. intros. nra. }
  generalize (Rmult_le_pos (1 - s) _ ltac:(lra) (huber_tangent alpha Halpha y (k * a) (k * c)))
    (Rmult_le_pos s _ ltac:(lra) (huber_tangent alpha Halpha (- y) (k * a) (k * c)))
    (Rmult_le_pos (lam * k) _ ltac:(apply Rmult_le_pos; lra) (pow2_ge_0 (c - a))) (Rmult_eq_compat_l (k * (c - a)) _ _ Ea).
  unfold huber_slope. rewrite (Rmin_right _ (k * a - y)), Rmax_left, Rmin_left, Rmax_right by lra. lra.
Qed.

Theorem bound_is_reached s lam1 lam2 : 0 <= s <= 1 -> 0 < lam1 <= lam2 -> alpha + alpha * kappa ^ 2 / (2 * lam1) < y ->
  exists (c : comparison) x, is_lip c alpha /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_tv c (2 * s)
                             /\ gives total_smooth c (difference c x).
Proof.
  intros Hs Hlam Hfar. pose proof (pow2_ge_0 kappa) as Hk.
  assert (Hsize : 0 <= alpha * kappa ^ 2) by (apply Rmult_le_pos; lra).
  pose proof (div_nonneg _ (2 * lam1) Hsize ltac:(lra)).
  assert (alpha * kappa ^ 2 / (2 * lam2) <= alpha * kappa ^ 2 / (2 * lam1))
    by (apply Rmult_le_compat_l, Rinv_le_contravar; lra).
  set (far := Build_setting unit R (labels y) (Pointwise (huber alpha)) false 1 (Rle_refl 1) 1).
  assert (Hy : 0 < y) by lra. assert (H0s : 0 <= 0 <= 1) by lra. assert (Hlam2 : 0 < lam2) by lra.
  set (fit := fun s lam Hs Hlam Hfar => Build_svm far _ lam _ _ 0 (share_probability y s Hy Hs) Hlam (constant_kernel _ Hk)
                                          (minimizer_least _ _ _ _ (far_labels s lam Hs Hlam Hy Hfar))).
  assert (Hfar2 : alpha + alpha * kappa ^ 2 / (2 * lam2) < y) by lra.
  set (c := Build_comparison far (fit 0 lam1 H0s (proj1 Hlam) Hfar) (fit s lam2 Hs Hlam2 Hfar2) (fun _ => 0)). exists c, tt.
  assert (is_lip c alpha) by now apply huber_lipschitz. assert (is_smooth c 1) by now apply huber_smooth.
  assert (is_kappa c kappa) by (split; [easy | split; apply Rle_refl]).
  assert (is_delta c 0) by (split; [lra | intros; cbv -[Rabs Rminus Rle pow IZR]; cases; lra]).
  assert (is_tv c (2 * s)) by (unfold is_tv, total_variation; cbn; unfold share; cbn;
    destruct (Rlt_dec 0 y), (Rlt_dec 0 (- y)); cases; lra).
  do 6 (split; [easy|]). split; [now eexists|]. exists 0, kappa, lam1, lam2, (Rmax lam1 lam2), alpha, 1, (2 * s).
  repeat (split; [easy|]). rewrite (Rmax_right lam1), Rabs_left1 by lra. set (g := sqrt _ * _ / _).
  unfold difference, prediction, predictor. cbn. unfold constant. field. lra.
Qed.
End Sharp.
