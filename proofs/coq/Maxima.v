(** The two maximisations over real numbers that give the terms in δ. *)

From Stability Require Export Sums.

(** ρ/(1 + ρ) if ρ ≤ 1, and √ρ/2 otherwise. *)
Definition gain rho := sqrt (Rmax 1 rho) * Rmin 1 rho / (1 + Rmin 1 rho).

Lemma smooth_maximum rho E y z :
  0 < rho -> 0 <= E -> 0 <= y <= z -> rho * (y * y) + z * z <= rho * E * z -> y <= E * gain rho.
Proof.
  intros Hrho HE Hy H. unfold gain. destruct (Rle_dec rho 1).
  - rewrite Rmax_left, Rmin_right, sqrt_1 by lra. unfold Rdiv. rewrite <- Rmult_assoc. apply le_div; [lra|].
    apply Rnot_lt_le. intros Hlarge. assert (0 < z) by nra.
    assert (0 <= (z - y) * (z - rho * y)) by (apply Rmult_le_pos; nra).
    apply (Rmult_lt_compat_l z) in Hlarge; lra.
  - rewrite Rmax_right, Rmin_left by lra. pose proof (sqrt_pos rho). apply le_of_squares; [nra|].
    replace (E * _ * _) with (E * E * (sqrt rho * sqrt rho) / 4) by field. rewrite sqrt_sqrt by lra.
    apply (Rmult_le_reg_l rho); [easy|]. pose proof (pow2_ge_0 (z - rho * E / 2)). lra.
Qed.

Lemma gain_le_contraction rho : 0 < rho < 1 -> 1 + gain rho <= 1 / (1 - rho).
Proof.
  intros H. unfold gain. rewrite Rmax_left, Rmin_right, sqrt_1 by lra. apply le_div; [lra|].
  assert ((1 + rho) * (1 * rho / (1 + rho)) = rho) by (field; lra). nra.
Qed.

Lemma lipschitz_maximum kappa delta w U V : 0 <= delta -> 0 <= U -> 0 <= V -> w * w <= 2 * delta * U * V ->
  kappa * w + delta * V <= (U + V) / 2 * (delta + sqrt (delta ^ 2 + 2 * kappa ^ 2 * delta)).
Proof.
  intros Hd HU HV H. set (q := delta ^ 2 + 2 * kappa ^ 2 * delta).
  assert (Hk : 0 <= kappa ^ 2) by apply pow2_ge_0. assert (Hq : 0 <= q) by (unfold q; clear H; nra).
  enough (kappa * w + delta * (V - U) / 2 <= (U + V) / 2 * sqrt q) by lra.
  apply le_of_squares; [apply Rmult_le_pos; [lra | apply sqrt_pos]|].
  replace (_ * sqrt q * _) with ((U + V) ^ 2 / 4 * (sqrt q * sqrt q)) by field. rewrite sqrt_sqrt by easy.
  apply (Rmult_le_compat_l (kappa ^ 2 + delta / 2)) in H; [|lra].
  pose proof (Rmult_le_pos _ _ Hd (pow2_ge_0 (w - kappa * (V - U)))). unfold q. lra.
Qed.
