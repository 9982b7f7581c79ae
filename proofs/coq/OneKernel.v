(** The measure or λ changes under one kernel. *)

From Stability Require Export Settings.

Section OneKernel.
Context {X : Type} {T : terms X} {free : bool} {K : X -> X -> R} {lip r : R}.
Context (HT : regular T lip) (HK : kernel K) (Hr : radius free K r).

Lemma size {w lam} (s : solution T free w lam K) : weight_le T w 1 -> 0 < lam -> norm K (expanded s) <= lip * r / (2 * lam).
Proof.
  intros Hw Hlam. apply le_div; [lra|]. unfold expanded, represented. rewrite norm_scale, Rabs_Ropp, Rabs_pos_eq.
  - generalize (proj2 Hr _ _ (slope_balanced s) (mass_gradient T lip w 1 _ _ HT Hw (slope_subgradient s))).
    rewrite <- (Rmult_assoc (2 * lam)), Rinv_r; lra.
  - left. apply Rinv_0_lt_compat. lra.
Qed.

(** If ‖e‖² is at most ⟨G, e⟩ times c, then ‖e‖ is at most ‖G‖·|c|. *)
Lemma led_by_gradient e G c m : norm K G <= m -> dot K e e <= c * dot K G e -> norm K e <= Rabs c * m.
Proof.
  intros HG H. pose proof (norm_nonneg K G). pose proof (norm_nonneg K e). pose proof (Rabs_pos c).
  apply le_of_quadratic; [apply Rmult_le_pos; lra|]. rewrite norm_squared by easy.
  assert (HGe : Rabs (dot K G e) <= m * norm K e) by (eapply Rle_trans; [now apply cauchy_schwarz | nra]).
  generalize (product_le c _ _ _ (Rle_refl _) HGe). rewrite abs_le. lra.
Qed.

Lemma lambda_change {w lam lam'} (s : solution T free w lam K) (s' : solution T free w lam' K) :
  weight_le T w 1 -> (forall k, 0 <= w k) -> 0 < lam -> 0 < lam' ->
  rkhs_le K (change s s') (lip * r * (Rabs (lam - lam') / (2 * lam * lam'))).
Proof.
  intros Hw Hpos Hlam Hlam'. pose proof (solutions_coupled s s' Hpos) as Hc. rewrite change_expanded in *.
  apply rkhs_le_norm; [easy|]. assert (Hboth : 0 < / (2 * lam * lam')) by (apply Rinv_0_lt_compat; nra).
  replace (lip * r * _) with (Rabs ((lam - lam') * / (2 * lam * lam')) * (r * (lip * 1)))
    by (rewrite Rabs_mult, (Rabs_pos_eq (/ _)); lra).
  apply (led_by_gradient _ (gradient T w (slope s))).
  - apply Hr; [apply s | eapply mass_gradient, s; easy].
  - revert Hc. fold (dot K (sub (gradient T w (slope s)) (gradient T w (slope s'))) (sub (expanded s) (expanded s'))).
    unfold expanded at 3 4. generalize (sub (expanded s) (expanded s')). intros e. unfold represented. expand. intros Hc.
    apply (Rmult_le_compat_l (/ (2 * lam'))) in Hc; [|left; apply Rinv_0_lt_compat; lra].
    replace ((lam - lam') * _) with (/ (2 * lam') - / (2 * lam)) by (field; lra). lra.
Qed.

(** Without an intercept. Transport.v has the case with one. *)
Lemma measure_change {w w' lam moved} (s : solution T free w lam K) (s' : solution T free w' lam K) :
  free = false -> (forall k, 0 <= w' k) -> weight_le T (fun k => w k - w' k) moved -> 0 < lam ->
  rkhs_le K (change s s') (lip * r * moved / (2 * lam)).
Proof.
  intros Hnone Hpos Hmoved Hlam. pose proof (coupling T w' _ _ _ _ Hpos (slope_subgradient s) (slope_subgradient s')) as Hc.
  rewrite (shift_allowed s Hnone), (shift_allowed s' Hnone), !predictor_0 in Hc.
  change (fun x => _ - _) with (change s s') in Hc.
  rewrite change_expanded in *. apply rkhs_le_norm; [easy|]. assert (Ha : 0 < / (2 * lam)) by (apply Rinv_0_lt_compat; lra).
  replace (lip * r * moved / _) with (Rabs (- / (2 * lam)) * (r * (lip * moved))) by (rewrite Rabs_left; lra).
  apply (led_by_gradient _ (gradient T (fun k => w k - w' k) (slope s))).
  - apply Hr; [intros ?; congruence | eapply mass_gradient, s; easy].
  - revert Hc. unfold expanded at 3 4. generalize (sub (expanded s) (expanded s')). intros e. unfold dot, represented.
    replace (pairing (gradient T (fun k => w k - w' k) _) _)
      with (pairing (gradient T w (slope s)) (eval K e) - pairing (gradient T w' (slope s)) (eval K e))
      by (rewrite !pairing_gradient; termwise k; ring).
    rewrite !pairing_sub, !pairing_scale. intros Hc. apply (Rmult_le_compat_l (/ (2 * lam))) in Hc; lra.
Qed.
End OneKernel.
