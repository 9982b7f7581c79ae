(** A minimizer among the expansions is the one minimizer in the kernel's whole Hilbert space. *)

From Stability Require Export Representer.

(** No u of the space with a norm of at most c, whatever its intercept, does better than f, and only f does as well. *)
Theorem least_in_the_space {X} {T : terms X} {free lip w lam K f b} u c b' :
  regular T lip -> (forall k, 0 <= w k) -> 0 < lam -> kernel K -> least free (total T w) lam K f b ->
  rkhs_le K u c -> allowed free b' ->
  total T w (fun x => u x + b') + lam * c ^ 2 <= total T w (predictor K f b) + lam * dot K f f ->
    u = eval K f /\ c = norm K f.
Proof.
  intros HT Hw Hlam HK Hf Hu Hb' Hless. destruct (representer HT Hw Hlam HK Hf) as (s & E & ->). set (a := expanded s) in *.
  assert (Hrisk : convex_risk T w) by (split; [intros; apply HT | easy]).
  assert (Hsame : forall g, dot K g a = dot K g f) by (intros; unfold dot; now rewrite E).
  assert (Ea : dot K a a = dot K f f) by now rewrite Hsame, dot_sym, Hsame.
  (* By the tangent at f, u can do as well only if it points the way of f. *)
  assert (Haligned : c ^ 2 + dot K a a <= 2 * pairing a u).
  { generalize (tangent T w Hrisk _ _ _ (fun x => u x + b') (slopes_have_no_gap T w _ _ (slope_subgradient s))).
    unfold predictor in *. rewrite pairing_minus, !(balanced_shift _ (slope_balanced s)) by (easy || apply s).
    rewrite !(pairing_represented Hlam). fold (expanded s) a (dot K a a). rewrite E, <- Ea in Hless.
    intros. apply (Rmult_le_reg_l lam); lra. }
  split.
  - rewrite E. extensionality x. apply Rminus_diag_uniq, Rsqr_0_uniq, Rle_antisym, Rle_0_sqr.
    rewrite <- (Rmult_0_r (dot K (point x) (point x))). apply discriminant; [apply HK|]. intros t.
    set (g := a ++ scale t (point x)). generalize (proj2 Hu g) (pow2_ge_0 (c - norm K g)) (norm_squared K HK g).
    generalize (norm K g). unfold g. expand. rewrite (dot_sym K a (point x) HK), pairing_app, pairing_scale, pairing_point.
    replace (dot K (point x) a) with (eval K a x) by (symmetry; apply pairing_point). intros. lra.
  - unfold norm. rewrite <- Ea. fold (norm K a). apply Rminus_diag_uniq, Rsqr_0_uniq, Rle_antisym, Rle_0_sqr.
    generalize (proj2 Hu a) (norm_squared K HK a). unfold Rsqr. lra.
Qed.
