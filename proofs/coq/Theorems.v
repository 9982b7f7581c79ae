(** Every theorem of Statements.v holds. The last theorem here fails if one is left out. *)

From Stability Require Export Comparisons Statements.

(** Brings the hypotheses and the symbols of a statement into the context, and puts in those that are defined. *)
Ltac unpack := repeat match goal with
  | H : _ /\ _ |- _ => destruct H
  | H : exists name : R, _ |- _ => let name := fresh name in destruct H as [name H]
  end;
  unfold is_lam1, is_lam2, is_lam_max, is_tv, is_mass_p in *; subst.
Ltac start c := match goal with |- holds ?t => unfold holds, t; cbn [subject left_side gives] end;
  intros c bound Hgives; unpack;
  try (pose proof (lambda_positive _ (first c)); pose proof (lambda_positive _ (second c));
       pose proof (max_positive _ (lambda (second c)) (lambda_positive _ (first c)))).

Notation given := ltac:(first [eassumption | match goal with H : pairwise _ |- _ => apply H end]) (only parsing).

(** Chooses, by the statement's hypotheses, κ or the diameter, and the lemma for the change of the measure. *)
Ltac choose_radius c Hr := first [pose proof (radii_by_kappa (c := c) given) as Hr
  | pose proof (radii_by_diameter (c := c) given given) as Hr].
Ltac choose_move c Hr HN := first
  [ pose proof (rows_moved given Hr given given given) as HN
  | pose proof (rows_moved_smoothly given Hr given given given given given) as HN
  | pose proof (rows_replaced given Hr (unit_by_kappa given)) as HN
  | match goal with E : intercept _, H : is_diameter _ ?D |- _ =>
      pose proof (rows_replaced (unit := D) given Hr ltac:(unfold is_unit; now rewrite E)) as HN end ].
Ltac prepare c Hterms := start c; let Hr := fresh in let HN := fresh in choose_radius c Hr; first
  [ pose proof (pairwise_in_terms given given Hr) as Hterms; cbv zeta in Hterms
  | choose_move c Hr HN; pose proof (pointwise_in_terms given given Hr HN) as Hterms ].

Lemma sqrt_of_quarter a b : a = b / 4 -> sqrt a = sqrt b / 2.
Proof. intros ->. rewrite sqrt_div_alt by lra. replace 4 with (2 * 2) by ring. rewrite sqrt_square; lra. Qed.

(** H bounds the same quantity. Its bound must equal SymPy's, once the roots in the two are matched. *)
Ltac equal := f_equal; field; lra.
Ltac same_bound H := let B := fresh in
  first [pose proof (as_sup H given) as B | pose proof (as_spread H given) as B | pose proof H as B];
  match type of B with _ ?ours => match goal with |- _ ?theirs => replace theirs with ours; [exact B|] end end;
  unfold root, lambda_term; try match goal with E : no_intercept _ |- _ => rewrite E end;
  try match goal with |- context [gain ?ours] => match goal with |- context [Rmin 1 ?theirs] =>
    fold (gain theirs); replace (gain ours) with (gain theirs) by equal end end;
  repeat match goal with |- ?a = ?b => match a with context [sqrt ?ours] => match b with context [sqrt ?theirs] =>
    tryif constr_eq ours theirs then fail else
    first [replace (sqrt ours) with (sqrt theirs) by equal | rewrite (sqrt_of_quarter ours theirs) by (field; lra)]
  end end end;
  repeat match goal with E : tv_of _ = 0 |- _ => rewrite E end;
  field; lra.

Ltac each := repeat apply Forall_cons; try apply Forall_nil.

Theorem regularizations_hold : Forall holds [regularization; pairwise_regularization].
Proof. each; prepare c T; same_bound (by_one_kernel T given). Qed.

Theorem rkhs_bounds_hold : Forall holds [rkhs; pairwise_rkhs; intercept_rkhs; transport_lipschitz; transport_smooth].
Proof. each; prepare c T; same_bound (by_eta T given). Qed.

Theorem contractions_hold : Forall holds [total_contraction; pairwise_total_contraction].
Proof. each; prepare c T; same_bound (by_contraction (smooth := smooth) T given given ltac:(lra)). Qed.

Theorem smooth_bounds_hold :
  Forall holds [total_smooth; pairwise_total_smooth; intercept_smooth; transport_smooth_sup; transport_smooth_spread].
Proof. each; prepare c T; same_bound (by_smoothness T given given). Qed.

Theorem lipschitz_bounds_hold :
  Forall holds [total_lipschitz; pairwise_total_lipschitz; intercept_lipschitz; transport_lipschitz_sup;
    transport_lipschitz_spread].
Proof. each; prepare c T; same_bound (by_lipschitz T given). Qed.

Theorem risk_bounds_hold : Forall holds [risk; pairwise_risk].
Proof. each; prepare c T; same_bound (by_sup_bound T given given). Qed.

Theorem total_lp_holds : holds total_lp.
Proof.
  start c. choose_radius c Hr. choose_move c Hr HN. assert (pointwise c) as [L E] by easy.
  assert (Hnone : no_intercept c) by easy.
  pose proof (both_rows E given Hr) as S. specialize (HN L E). unfold both in S. rewrite Hnone in S, HN.
  unfold lp_at_most. rewrite no_intercept_difference by easy.
  same_bound (lp_change (measure_probability _ _) (S _ (or_introl eq_refl)) (S _ (or_intror eq_refl)) HN
                (exponent_at_least_1 c) (delta_p := delta_p) given).
Qed.

Theorem intercept_sup_holds : holds intercept_sup.
Proof.
  start c. assert (pointwise c) as [L E] by easy. assert (Hfree : intercept c) by easy.
  assert (is_intercept_shift c intercept_shift) as (lip & Hlip & Hshift) by easy.
  generalize Hlip Hshift (fitted c). unfold is_lip, risk_under. rewrite E, Hfree. intros HL Hw Hfit.
  now apply (predictor_change HL (measure_probability _ _) (measure_probability _ _) (lambda_positive _ _)
    (lambda_positive _ _)
               (gram_kernel _ _) (gram_kernel _ _) (Hfit (first c)) (Hfit (second c))).
Qed.

(** * One row *)

Lemma rkhs_to_sup {c : comparison} {kappa B} : no_intercept c -> is_kappa c kappa -> rkhs_at_most c B ->
  forall B', kappa * B <= B' -> sup_at_most c B'.
Proof.
  intros Hnone Hr%radii_by_kappa H B' HB x. eapply Rle_trans, HB.
  now apply (as_sup (rkhs_le_amplitude (Hr _ (or_introl eq_refl)) H)).
Qed.

Theorem uniform_replace_holds : holds uniform_replace.
Proof.
  prepare c T. assert (is_n c n) as [_ Hn] by easy. assert (Hnone : no_intercept c) by easy.
  assert (Hlip : 0 <= lip) by (destruct T as (T & w & S & _); apply (S _ (or_introl eq_refl))).
  apply (rkhs_to_sup Hnone given (by_one_kernel T given)). unfold lambda_term.
  replace (lambda (second c)) with (lambda (first c)) by easy. rewrite Hnone, Rmax_left, Rminus_diag_eq, Rabs_R0 by lra.
  apply Rle_trans with (lip * kappa ^ 2 / (2 * lambda (first c)) * tv_of c); [right; field; lra|].
  eapply Rle_trans; [apply Rmult_le_compat_l; [apply div_nonneg; nra | eassumption] | right; field; lra].
Qed.

Theorem uniform_drop_holds : holds uniform_drop.
Proof.
  start c. choose_radius c Hr. assert (pointwise c) as [L E] by easy. assert (is_n c n) as [En Hn] by easy.
  assert (Hnone : no_intercept c) by easy. pose proof (both_rows E given Hr) as S. unfold both in S. rewrite Hnone in S.
  pose proof (S _ (or_intror eq_refl)) as S2. rewrite same_kernel in S2 by easy. eapply (rkhs_to_sup Hnone given).
  - unfold rkhs_at_most, difference_of_f, without_intercept. rewrite same_kernel by easy.
    apply (dominated (measure_probability _ _) (measure_probability _ _) (S _ (or_introl eq_refl)) S2 Hn);
      [lra | now subst n].
  - right. field. lra.
Qed.

(** * Localized SVMs *)

Ltac by_region c lemma := start c; match goal with H : _ c _ _ |- _ =>
  destruct H as (? & H & ->); apply lemma; [easy|]; intros ? Hk; apply H in Hk; unpack end.

Theorem localized_bounds_hold : Forall holds [localized_sup; localized_lp; localized_moved].
Proof.
  each.
  - by_region c regions_sup. match goal with H : is_sup_bound _ _ |- _ => apply H end.
  - by_region c regions_lp. eexists. split; [|eassumption]. apply total_lp_holds. do 2 (split; [easy|]).
    exists delta_p, kappa. do 3 eexists. exists lip. eexists. now repeat (split; [easy|]).
  - by_region c regions_moved. eauto.
Qed.

Theorem every_shipped_theorem_holds : Forall holds shipped.
Proof.
  generalize regularizations_hold rkhs_bounds_hold contractions_hold smooth_bounds_hold lipschitz_bounds_hold risk_bounds_hold
    total_lp_holds intercept_sup_holds uniform_drop_holds uniform_replace_holds localized_bounds_hold.
  rewrite !Forall_cons_iff. intros. unpack.
  each; match goal with |- ?goal => match goal with H : ?proved |- _ => constr_eq goal proved; exact H end end.
Qed.
