(** Pointwise and pairwise risks as sums of terms, and the few numbers in which the two differ. *)

From Coq Require Import FinFun.
From Stability Require Export Representer.

(** The mass that the weights a, of any sign, can put on the inputs through slopes of size 1. *)
Definition weight_le {X} (T : terms X) (a : index T -> R) c :=
  forall u, sup_le u 1 -> sum (listed T) (fun k => Rabs (a k) * Rabs (pairing (probe T k) u)) <= c.

(** [square] and [joint] are 1 and 1 for rows, and 2 and 3/2 for pairs of rows. *)
Record weights {X} (T : terms X) (w : index T -> R) square joint : Prop := {
  no_negative_weight : forall k, 0 <= w k;
  square_positive : 0 < square;
  mean_size : weight_le T w 1;
  mean_square : forall u, sup_le u 1 -> sum (listed T) (fun k => w k * pairing (probe T k) u ^ 2) <= square;
  mean_larger : forall u v, sup_le u 1 -> sup_le v 1 ->
    sum (listed T) (fun k => w k * Rmax (Rabs (pairing (probe T k) u)) (Rabs (pairing (probe T k) v))) <= joint }.

Section Settings.
Context {X Y : Type} (Z : list (X * Y)).

Definition rows (L : Y -> R -> R) : terms X :=
  {| listed := Z; probe z := point (fst z); cost z := L (snd z) |}.

Definition pairs (L : Y * Y -> R -> R) : terms X :=
  {| listed := list_prod Z Z;
     probe k := sub (point (fst (fst k))) (point (fst (snd k)));
     cost k := L (snd (fst k), snd (snd k)) |}.

Lemma rows_total L P : mean_loss Z L P = total (rows (shifted L)) P.
Proof. extensionality u. apply sum_ext. intros. simpl. now rewrite pairing_point. Qed.

Lemma pairs_probe L k u : pairing (probe (pairs L) k) u = u (fst (fst k)) - u (fst (snd k)).
Proof. unfold pairing. simpl. ring. Qed.

Lemma pairs_total L P : mean_pair_loss Z L P = total (pairs (shifted L)) (product P).
Proof.
  extensionality u. unfold total. cbn [listed index pairs]. rewrite sum_pairs.
  do 2 (apply sum_ext; intros). now rewrite pairs_probe.
Qed.

Lemma rows_regular L lip P : probability Z P -> lipschitz_loss L lip -> regular (rows (shifted L)) lip.
Proof. intros HP [Hl H]%shifted_loss. split; [apply HP | split; [easy | intros; apply H]]. Qed.

Lemma distinct_pairs {A} (l l' : list A) : NoDup l -> NoDup l' -> NoDup (list_prod l l').
Proof.
  intros H H'. induction H as [|a l Ha _ IH]; simpl; [constructor|].
  assert (Hnew : forall b, ~ In (a, b) (list_prod l l')) by (now intros b []%in_prod_iff).
  revert IH Hnew. generalize (list_prod l l'). intros rest IH Hnew.
  induction H' as [|b l' Hb _ IH']; simpl; [easy|]. constructor; [|easy].
  intros [(c & [= ->] & Hc)%in_map_iff | []%Hnew]%in_app_or. easy.
Qed.

Lemma pairs_regular L lip P : probability Z P -> lipschitz_loss L lip -> regular (pairs (shifted L)) lip.
Proof.
  intros HP [Hl H]%shifted_loss. split; [apply distinct_pairs; apply HP | split; [easy | intros; apply H]].
Qed.

Lemma rows_weight L a : weight_le (rows L) a (sum Z (fun z => Rabs (a z))).
Proof.
  intros u Hu. apply sum_le. intros z _. simpl. rewrite pairing_point.
  generalize (Hu (fst z)) (Rabs_pos (a z)). nra.
Qed.

Lemma rows_weights L P : probability Z P -> weights (rows L) P 1 1.
Proof.
  intros HP. split; [apply HP | lra | intros u Hu | intros u Hu | intros u v Hu Hv]; simpl.
  - erewrite sum_ext by (intros; now rewrite pairing_point, (Rabs_pos_eq (P _)) by apply HP). now apply mean_le.
  - apply mean_le; [easy|]. intros z. rewrite pairing_point. pose proof (Hu (fst z)) as ?%abs_le. nra.
  - apply mean_le; [easy|]. intros z. rewrite !pairing_point. now apply Rmax_lub.
Qed.

(** The mean of r(z)·r(z') is a square, so such products can be dropped from an upper bound. *)
Lemma pair_mean_le P F c (r s t : X -> R) a : probability Z P -> 0 <= a ->
  (forall k, let x := fst (fst k) in let x' := fst (snd k) in F k <= c - a * (r x * r x' + s x * s x' + t x * t x')) ->
  sum (list_prod Z Z) (fun k => product P k * F k) <= c.
Proof.
  intros [_ Hp H1] Ha H. set (E := fun r : X -> R => sum Z (fun z => P z * r (fst z))).
  apply Rle_trans with (c * (sum Z P * sum Z P) - a * (E r * E r + E s * E s + E t * E t)).
  - unfold E. rewrite !sum_product. termwise k. unfold product.
    pose proof (Rmult_le_compat_l _ _ _ (Rmult_le_pos _ _ (Hp (fst k)) (Hp (snd k))) (H k)). lra.
  - rewrite H1. assert (0 <= E r * E r + E s * E s + E t * E t) by nra. nra.
Qed.

Lemma difference_le a b : Rabs a <= 1 -> Rabs b <= 1 -> Rabs (a - b) <= 1 - a * b.
Proof. rewrite !abs_le. nra. Qed.

Lemma difference_le_jointly a b c d : Rabs a <= 1 -> Rabs b <= 1 -> Rabs c <= 1 -> Rabs d <= 1 ->
  Rabs (a - b) <= 3 / 2 - / 2 * (a * b + c * d + a * c * (b * d)).
Proof.
  intros Ha Hb Hc Hd. generalize (difference_le a b Ha Hb) (product_le _ _ _ _ Ha Hb) (product_le _ _ _ _ Hc Hd).
  intros ? ?%abs_le ?%abs_le. assert (0 <= (1 + a * b) * (1 - c * d)) by (apply Rmult_le_pos; lra). lra.
Qed.

Lemma pairs_weights L P : probability Z P -> weights (pairs L) (product P) 2 (3 / 2).
Proof.
  intros HP. assert (Hw : forall k, 0 <= product P k) by (intros; apply Rmult_le_pos; apply HP).
  split; [easy | lra | intros u Hu | intros u Hu | intros u v Hu Hv].
  - erewrite sum_ext by (intros; now rewrite pairs_probe, (Rabs_pos_eq (product P _))).
    apply (pair_mean_le P _ 1 u u u (/ 3) HP); [lra|]. intros k x x'.
    generalize (difference_le _ _ (Hu x) (Hu x')). subst x x'. lra.
  - apply (pair_mean_le P _ 2 u u u (2 / 3) HP); [lra|]. intros k. rewrite pairs_probe. intros x x'. fold x x'.
    generalize (Hu x) (Hu x'). rewrite !abs_le. nra.
  - apply (pair_mean_le P _ (3 / 2) u v (fun x => u x * v x) (/ 2) HP); [lra|]. intros k. rewrite !pairs_probe.
    intros x x'. fold x x'. apply Rmax_lub; [now apply difference_le_jointly|].
    generalize (difference_le_jointly _ _ _ _ (Hv x) (Hv x') (Hu x) (Hu x')). lra.
Qed.

(** The product of min(P1, P2) with itself lies below both products. *)
Lemma pairs_weight L P1 P2 : probability Z P1 -> probability Z P2 ->
  let tv := total_variation Z P1 P2 in weight_le (pairs L) (fun k =>
    product P1 k - product P2 k) (2 * (2 * tv - tv ^ 2 / 2)).
Proof.
  intros [_ Hp1 H1] [_ Hp2 H2] tv u Hu. set (nu := fun z => Rmin (P1 z) (P2 z)).
  assert (E : tv = sum Z P1 + sum Z P2 - 2 * sum Z nu) by (unfold tv, total_variation, nu; termwise z; cases; lra).
  apply Rle_trans with (2 * (sum Z P1 * sum Z P1 + sum Z P2 * sum Z P2 - 2 * (sum Z nu * sum Z nu)));
    [|rewrite E, H1, H2; lra].
  rewrite !sum_product. cbn [listed index pairs]. termwise k. rewrite pairs_probe, Rmult_comm.
  apply Rmult_le_compat; try apply Rabs_pos.
  - generalize (Hu (fst (fst k))) (Hu (fst (snd k))). rewrite !abs_le. lra.
  - assert (nu (fst k) * nu (snd k) <= product P1 k /\ nu (fst k) * nu (snd k) <= product P2 k).
    { unfold nu. split; apply Rmult_le_compat; auto using Rmin_l, Rmin_r, Rmin_glb. }
    unfold product in *. apply abs_le. lra.
Qed.
End Settings.

Lemma mass_gradient {X} (T : terms X) lip a c u h :
  regular T lip -> weight_le T a c -> slopes T u h -> mass_le (gradient T a h) (lip * c).
Proof.
  intros [_ [Hl HT]] Ha Hh v Hv. eapply Rle_trans; [|apply Rmult_le_compat_l, (Ha v Hv); easy].
  rewrite pairing_gradient. termwise k. eapply Rle_trans; [apply Rle_abs|].
  eapply Rle_trans; [apply product_le; [apply product_le|]; [| eapply slope_le; [apply HT | now apply Hh] |]|];
    try apply Rle_refl. lra.
Qed.

Lemma weight_none {X} (T : terms X) w : weight_le T (fun k => w k - w k) 0.
Proof. intros u _. rewrite <- (sum_zero (listed T)). termwise k. rewrite Rminus_diag_eq, Rabs_R0; lra. Qed.

Lemma weight_swap {X} (T : terms X) w w' c : weight_le T (fun k => w k - w' k) c -> weight_le T (fun k => w' k - w k) c.
Proof. intros H u Hu. eapply Rle_trans; [|apply (H u Hu)]. termwise k. rewrite Rabs_minus_sym. lra. Qed.
