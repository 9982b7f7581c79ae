(** No theorem is empty: each has an example that meets all its hypotheses, and whose left side is not 0.
    There are two inputs, with the labels 3 and −3, under Huber's loss. P, λ and K all change where they may. *)

From Stability Require Import Huber Theorems.

Definition Z := [(true, 3); (false, -3)].
Definition P s (z : bool * R) := if fst z then 1 - s else s.
Definition K off x x' := if Bool.eqb x x' then 1 - off else off.
Definition L := huber 1.
Definition L2 (y : R * R) := huber 1 (fst y - snd y).

Definition loss1 : lipschitz_loss L 1 := huber_lipschitz 1 Rlt_0_1.
Definition smooth1 : smooth_loss L 1 := huber_smooth 1 Rlt_0_1.
Definition loss2 : lipschitz_loss L2 1 := conj Rle_0_1 (fun y => proj2 loss1 (fst y - snd y)).
Definition smooth2 : smooth_loss L2 1 := conj Rlt_0_1 (fun y => proj2 smooth1 (fst y - snd y)).

Ltac numbers := cbv -[Rabs Rinv Rplus Rminus Rmult Rdiv Ropp IZR Rle Rlt Rgt Rmax sqrt power huber subgradient].

Lemma P_probability s : 0 <= s <= 1 -> probability Z (P s).
Proof. split; [repeat constructor; [now intros [[=] | []] | easy] | intros [[|] y] |]; cbn; lra. Qed.

Lemma K_kernel off : 0 <= off <= / 2 -> kernel (K off).
Proof.
  split; [now intros [|] [|]|]. intros f.
  assert (exists a b, forall u, pairing f u = a * u true + b * u false) as (a & b & E).
  { unfold pairing. induction f as [|[a [|]] f (s & t & IH)]; [exists 0, 0 | exists (a + s), t | exists s, (a + t)];
      intros u; simpl; rewrite ?IH; ring. }
  unfold dot, eval. rewrite !E. cbn. generalize (pow2_ge_0 (a + b)) (pow2_ge_0 a) (pow2_ge_0 b). nra.
Qed.

Lemma huber_subgradient y t h : h = t - y /\ -1 <= h <= 1 \/ h = 1 /\ 1 <= t - y \/ h = -1 /\ t - y <= -1 ->
  subgradient (fun t => huber 1 y t - huber 1 y 0) t h.
Proof.
  intros H s. replace h with (huber_slope 1 y t);
    [generalize (huber_tangent 1 Rlt_0_1 y t s) | generalize (huber_pieces 1 Rlt_0_1 y t)]; lra.
Qed.

(** * The SVMs. The input [false] has the mass s, and the kernel is [off] off the diagonal. *)

Definition two_rows loss free := Build_setting bool R Z loss free 2 ltac:(lra) 4.
Definition in_range s lam off := 0 <= s <= 1 /\ 0 < lam /\ 0 <= off <= / 2.

Definition svm_of {loss free s lam off} {T : terms bool} {w} (H : in_range s lam off) (HT : regular T 1)
  (Hw : forall k, 0 <= w k)
  (E : risk_under (two_rows loss free) (P s) = total T w) (solved : solution T free w lam (K off)) : svm
    (two_rows loss free).
Proof.
  refine (Build_svm (two_rows loss free) (P s) lam (K off) (expanded solved) (shift solved) _ _ _ _);
    [apply P_probability, H | apply H | apply K_kernel, H |].
  abstract (rewrite E; apply (solution_is_least HT Hw); [|apply K_kernel]; apply H).
Defined.

Ltac check_solution := match goal with
  | |- in_range _ _ _ => unfold in_range; lra
  | |- allowed _ _ => easy
  | |- balanced _ _ => easy || (intros _; numbers; lra)
  | |- slopes _ _ _ => intros k Hk; simpl in Hk; repeat destruct Hk as [<- | Hk]; try easy; apply huber_subgradient; numbers;
    lra
  end.

Ltac by_rows free s lam off h b :=
  assert (H : in_range s lam off) by check_solution; pose (HP := P_probability s (proj1 H));
  refine (svm_of (loss := Pointwise L) H (rows_regular Z L 1 _ HP loss1) (mass_nonneg _ _ HP) (rows_total Z L _)
            (Build_solution _ (rows Z (shifted L)) free _ _ _ h b _ _ _)); abstract check_solution.

(** Without an intercept both labels are far away, so the slopes are −1 and 1. *)
Definition far (z : bool * R) := if fst z then -1 else 1.

Definition first_plain : svm (two_rows (Pointwise L) false). by_rows false (/ 2) 1 0 far 0. Defined.
Definition second_plain : svm (two_rows (Pointwise L) false). by_rows false (/ 4) 2 (/ 4) far 0. Defined.
Definition other_lambda : svm (two_rows (Pointwise L) false). by_rows false (/ 2) 2 0 far 0. Defined.
Definition row_replaced : svm (two_rows (Pointwise L) false). by_rows false (/ 4) 1 0 far 0. Defined.
Definition without_a_row : svm (two_rows (Pointwise L) false). by_rows false (/ 3) (4 / 3) 0 far 0. Defined.
Definition only_true : svm (two_rows (Pointwise L) false). by_rows false 0 3 0 far 0. Defined.
Definition only_false : svm (two_rows (Pointwise L) false). by_rows false 1 3 0 far 0. Defined.

Definition first_free : svm (two_rows (Pointwise L) true). by_rows true (/ 2) 1 0 far 0. Defined.
Definition second_free : svm (two_rows (Pointwise L) true).
  by_rows true (/ 4) 2 (/ 4) (fun z : bool * R => if fst z then - / 3 else 1) (3 - / 3 - / 32).
Defined.

Ltac by_pairs s lam off :=
  assert (H : in_range s lam off) by check_solution; pose (HP := P_probability s (proj1 H));
  refine (svm_of (loss := Pairwise L2) H (pairs_regular Z L2 1 _ HP loss2)
            (no_negative_weight _ _ _ _ (pairs_weights Z (shifted L2) _ HP)) (pairs_total Z L2 _)
            (Build_solution _ (pairs Z (shifted L2)) false _ _ _ (fun k => (far (fst k) - far (snd k)) / 2) 0 _ _ _));
  abstract check_solution.

Definition first_ranking : svm (two_rows (Pairwise L2) false). by_pairs (/ 2) 1 0. Defined.
Definition second_ranking : svm (two_rows (Pairwise L2) false). by_pairs (/ 4) 2 (/ 4). Defined.
Definition other_ranking : svm (two_rows (Pairwise L2) false). by_pairs (/ 2) 2 0. Defined.

(** The mass 1/8 moves from one row to the other. *)
Definition compare {loss free} (m m' : svm (two_rows loss free)) :=
  Build_comparison (two_rows loss free) m m' (fun k => if fst (fst k) then 0 else if fst (snd k) then / 8 else 0).

Definition without := compare first_plain second_plain.
Definition with_one := compare first_free second_free.
Definition ranking := compare first_ranking second_ranking.

Example every_distance_is_positive c : c = without \/ c = with_one \/ c = ranking ->
  lambda (first c) <> lambda (second c) /\ 0 < tv_of c /\ ~ is_delta c 0 /\ ~ is_move_x c 0.
Proof.
  intros [-> | [-> | ->]]; (split; [cbn; lra|]; split; [numbers; cases; lra|]; split;
    [intros [_ H]; generalize (H true true); numbers; cases; lra|]; unfold is_move_x, over_pairs;
    match goal with |- context [distance_moved ?c] => set (d := distance_moved c) end;
    assert (0 < d (false, -3, (true, 3))) by (apply sqrt_lt_R0; numbers; cases; lra); clearbody d; cbn; lra).
Qed.

(** * The hypotheses *)

Lemma eta_at_most_1 x : rkhs_le (K 0) (fun x' => K 0 x x' - K (/ 4) x x') 1.
Proof.
  replace (fun x' => _) with (eval (K 0) [(/ 4, x); (- / 4, negb x)]) by (extensionality x'; destruct x, x'; cbn; lra).
  apply rkhs_le_norm, norm_le; try (apply K_kernel); try lra. destruct x; cbn; lra.
Qed.

Lemma shift_at_most_20 : is_intercept_shift with_one 20.
Proof.
  exists 1. split; [apply loss1|]. intros t h Hh. generalize (Hh 0). numbers.
  assert (H : forall y t, Rabs (y - t) - / 2 <= huber 1 y t <= Rabs (y - t)).
  { intros y s. destruct (huber_pieces 1 Rlt_0_1 y s) as [(? & _ & ->) | [(? & _ & ->) | (? & _ & ->)]]; cases; nra. }
  repeat match goal with |- context [huber 1 ?y ?t] => generalize (H y t); generalize (huber 1 y t); intros ? ? end.
  intros Hle Hsmall. assert (- / 2 <= h <= / 2) by (clear - Hsmall; cases; lra).
  assert (h * t <= Rabs t / 2) by (clear - H0 Hsmall; cases; nra). clear H Hh Hsmall. cases; lra.
Qed.

Lemma residual_gaps pi : label_gaps (X := bool) L pi (fun k => snd (snd k) - snd (fst k)).
Proof. intros k _ t. unfold L, huber. now replace (snd (snd k) - (t + _)) with (snd (fst k) - t) by ring. Qed.

Ltac at_inputs := repeat intros [|]; numbers; cases; lra.
Ltac with_value value := match goal with |- ?is ?c _ =>
  refine (_ : is c value); hnf; first [split; [lra | at_inputs] | at_inputs] end.

(** Gives each symbol a value that fits. *)
Ltac meet := lazymatch goal with
  | |- _ /\ _ => split; [meet | meet]
  | |- exists _, _ => eexists; meet
  | |- pointwise _ => eexists; reflexivity
  | |- localized _ => eexists; reflexivity
  | |- pairwise _ => split; [eexists|]; reflexivity
  | |- is_lip _ _ => apply loss1 || apply loss2
  | |- is_smooth _ _ => apply smooth1 || apply smooth2
  | |- is_kappa _ _ => with_value 1
  | |- is_diameter _ _ => with_value 2
  | |- is_delta _ _ => with_value 0 || with_value (/ 4)
  | |- is_sup_bound _ _ => with_value 1
  | |- is_spread_bound _ _ => with_value 1
  | |- is_eta _ _ => exact (conj Rle_0_1 eta_at_most_1)
  | |- is_intercept_shift _ _ => exact shift_at_most_20
  | |- is_n _ _ => split; [reflexivity | cbn; lra]
  | |- row_dropped _ => intros [[|] y]; numbers; lra
  | |- partial_coupling _ _ _ _ => split; [intros [[[|] y] [[|] y']] | split; intros [[|] y]]; numbers; lra
  | |- is_unit ?c ?u => lazymatch eval hnf in (free_intercept c) with true => change (is_diameter c u) | false =>
    change (is_kappa c u) end; meet
  | |- is_unpaired _ _ => unfold is_unpaired; meet
  | |- is_move_y _ _ => unfold is_move_y; meet
  | |- is_move_y_rms _ _ => unfold is_move_y_rms; meet
  | |- labels_moved _ _ => intros ? [= <-]; apply residual_gaps
  | |- ?goal => tryif has_evar goal then (hnf; reflexivity) || apply Rle_refl else (numbers; easy || (cases; lra))
  end.

Lemma lp_norm_positive {A} {Z : list A} {P p u} z : 1 <= p -> (forall z, 0 <= P z) -> In z Z -> 0 < P z * Rabs (u z) ->
  ~ lp_norm Z P p u <= 0.
Proof.
  intros Hp HP Hz Hu H%lp_norm_le; try easy; try lra. rewrite power_0 in H.
  eapply Rle_trans in H; [|apply (term_le_sum _ _ z); auto using Rmult_le_pos, power_nonneg]. cbv beta in H.
  assert (0 < P z /\ 0 < Rabs (u z)) as [? Hpos] by (generalize (HP z) (Rabs_pos (u z)); split; nra).
  destruct (power_positive _ p Hpos) as [E ?]. rewrite E in H. nra.
Qed.

Lemma rkhs_positive {X} {K : X -> X -> R} {u} x : u x <> 0 -> ~ rkhs_le K u 0.
Proof. intros Hu H%(rkhs_le_abs K _ _ (point x)). rewrite pairing_point, abs_le in H. lra. Qed.

Ltac differ := lazymatch goal with
  | |- ~ sup_at_most _ _ => intros H; generalize (H false); numbers; cases; lra
  | |- ~ regional_sup_at_most _ _ => intros H; generalize (H true); numbers; cases; lra
  | |- ~ spread_at_most _ _ => intros H; generalize (H true false); numbers; lra
  | |- ~ rkhs_at_most _ _ => apply (rkhs_positive true); numbers; lra
  | |- ~ risk_at_most _ _ => numbers;
      repeat match goal with |- context [huber 1 ?y ?t] =>
        destruct (huber_pieces 1 Rlt_0_1 y t) as [(? & _ & ->) | [(? & _ & ->) | (? & _ & ->)]]; try (exfalso; lra) end;
          cases; lra
  | |- _ => apply (lp_norm_positive (true, 3)); [cbn; lra | intros [[|] y]; cbn; lra | now left | numbers; cases; lra]
  end.

Ltac example c := match goal with |- has_example ?t => unfold has_example, t; cbn [subject left_side gives] end;
  exists c; eexists; split; [|differ].

(** * Localized SVMs. Region 0 holds both inputs, region 1 holds [true], and region 2 holds [false]. *)

Definition region a x := match a with O => true | 1%nat => x | _ => negb x end.

Ltac localize s all regions weight :=
  refine (Build_localized_svm (two_rows (Pointwise L) false) (P s) regions region weight
            (fun a => match a with O => all | 1%nat => only_true | _ => only_false end) _ _ _ _ _);
  [ apply P_probability; lra | intros [|[|a]] [|]; cbn; lra | intros [|]; cbn; lra | intros [|[|a]] [|]; cbn; easy || lra
  | intros [|[|a]] [[|] y] _; numbers; lra ].

Definition overlapping a (x : bool) := match a with O => if x then / 2 else 1 | 1%nat => if x then / 2 else 0 | _ => 0 end.
Definition indicator a x := if region a x then 1 else 0.

Definition first_overlapping : localized_svm (two_rows (Pointwise L) false).
  localize (/ 2) first_plain [0; 1]%nat overlapping. Defined.
Definition second_overlapping : localized_svm (two_rows (Pointwise L) false).
  localize (/ 4) second_plain [0; 1]%nat overlapping. Defined.
Definition uncut : localized_svm (two_rows (Pointwise L) false). localize (/ 2) first_plain [0]%nat indicator. Defined.
Definition cut : localized_svm (two_rows (Pointwise L) false). localize (/ 2) first_plain [1; 2]%nat indicator. Defined.

Definition kept := Build_regional _ first_overlapping second_overlapping [(0, 0); (1, 1)]%nat.
Definition moved := Build_regional _ uncut cut [(0, 1); (0, 2)]%nat.

Lemma moved_partitions : partitions moved.
Proof.
  split; [|split]; [intros a x; cbn; unfold indicator; destruct (region a x); auto ..|].
  intros a b [<- | []] [<- | [<- | []]]; cbn; auto.
Qed.

Lemma two_pieces combine c k k' (gives : piece -> R -> Prop) t t' : pieces c = [k; k'] -> Nat.eqb (snd k') (snd k) = false ->
  gives (piece_of c k) t -> gives (piece_of c k') t' ->
  over_regions combine c gives (combine (pieces c) (fun j => if Nat.eqb (snd j) (snd k) then t else t')).
Proof. intros E Hk H H'. eexists. split; [|easy]. rewrite E. intros j [<- | [<- | []]]; now rewrite ?Nat.eqb_refl, ?Hk. Qed.

Ltac in_regions regions := split; [meet|]; split; [meet|]; split;
  [regions | eapply two_pieces; [reflexivity | easy | meet | meet]].

Theorem every_shipped_theorem_has_an_example : Forall has_example shipped.
Proof.
  each; lazymatch goal with
  | |- has_example regularization => example (compare first_plain other_lambda); meet
  | |- has_example pairwise_regularization => example (compare first_ranking other_ranking); meet
  | |- has_example uniform_drop => example (compare first_plain without_a_row); meet
  | |- has_example uniform_replace => example (compare first_plain row_replaced); meet
  | |- has_example localized_moved => example moved; in_regions ltac:(exact moved_partitions)
  | |- has_example localized_sup => example kept; in_regions ltac:(now repeat split)
  | |- has_example localized_lp => example kept; in_regions ltac:(now repeat split)
  | |- has_example ?t => lazymatch eval red in t with
    | context [pairwise] => example ranking; meet
    | context [no_intercept] => example without; meet
    | _ => example with_one; meet
    end
  end.
Qed.
